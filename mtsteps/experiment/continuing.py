"""`continue_from`: which system may go on from which, and with what data."""

from typing import TYPE_CHECKING

from mtsteps.errors import UserError
from mtsteps.experiment import system_settings as config
from mtsteps.experiment.built import Built, Feed
from mtsteps.nmt.settings import (
    RecurrentSettings,
    TransformerSettings,
)
from mtsteps.systems.stored import NEURAL
from mtsteps.text.settings import SubwordSettings

if TYPE_CHECKING:
    from mtsteps.experiment.systems import Systems

NEW_DOMAIN_WEIGHT = 10  # of a statistical system's own corpora, beside its parent's
SHAPE = (
    SubwordSettings.model_fields | TransformerSettings.model_fields | RecurrentSettings.model_fields
)


def parent_of(systems: Systems, name: str, system: config.Trainable) -> Built | None:
    """A network may go on in other languages; counts can only be added to in the same."""
    if not (reference := system.continue_from):
        return None
    place, own = f"systems.{name}.continue_from", systems.data.config.languages_of(system)
    if not isinstance(system, config.NeuralSystem):
        if (
            not (parent := systems.find(place, reference, own)).feeds
            or parent.type == "multilingual"
        ):
            raise UserError(
                f"{place}: A `{system.type}` system counts its parent's corpora again, so "
                f"`{reference}` must be trained here, on these two languages."
            )
        return parent
    parent = systems.find(place, reference, systems.languages_of(reference) or own)
    if parent.type not in NEURAL or (parent.type == "rnn") != (system.type == "rnn"):
        raise UserError(
            f"{place}: A `{system.type}` cannot go on from `{reference}`, a `{parent.type}`."
        )
    for key, field in SHAPE.items():
        if getattr(system, key, field.default) != field.default:
            raise UserError(f"systems.{name}.{key}: It comes from `{reference}`. Leave it out.")
    return parent


def with_parents(feeds: list[Feed], system: config.Trainable, parent: Built) -> list[Feed]:
    """The parent's corpora, and the system's own with more weight unless it gives them one."""
    heaviest = max(feed.weight for feed in parent.feeds)
    own = [
        feed
        if feed.name in system.weights
        else feed._replace(weight=feed.weight * heaviest * NEW_DOMAIN_WEIGHT)
        for feed in feeds
    ]
    inherited = [
        feed._replace(weight=system.weights.get(feed.name, feed.weight))
        for feed in parent.feeds
        if feed.step not in (own.step for own in feeds)
    ]
    return [*inherited, *own]
