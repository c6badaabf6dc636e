"""What a system is trained on: its corpora, and those that other systems make for it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mtsteps.errors import UserError, suggest
from mtsteps.experiment.built import Built, Feed, Origin, joined
from mtsteps.experiment.system_settings import MultilingualSystem, NeuralSystem, SystemBase
from mtsteps.languages import Languages

if TYPE_CHECKING:
    from mtsteps.experiment.systems import Systems


class Feeder:
    def __init__(self, systems: Systems, name: str, system: SystemBase) -> None:
        self._systems, self._data, self._config = systems, systems.data, systems.data.config
        self._name, self._place, self._system = name, f"systems.{name}", system
        self._languages = self._config.languages_of(system)
        self._origins: list[Origin] = []

    @property
    def origin(self) -> Origin:
        return joined(self._origins)

    def _languages_of(self, feed: Feed) -> Languages:
        return self._data.plan.languages_of(feed.step)

    def _turned(self, feed: Feed, languages: Languages) -> Feed:
        return feed._replace(step=self._data.turned(feed.step, languages))

    def _chosen(self, parent: Built | None) -> list[str]:
        """By default all that fit; to go on from another system, those that it has not seen."""
        config, system = self._config, self._system
        is_multilingual = isinstance(system, MultilingualSystem)
        fitting = list(config.train) if is_multilingual else config.corpora_between(self._languages)
        for name in set(system.train or ()) - set(fitting):
            raise UserError(
                f"{self._place}.train: `{name}` is {config.languages_of(config.train[name])}, "
                f"and the system is {self._languages}."
            )
        if not fitting:
            raise UserError(
                f"{self._place}: No corpus is in its languages, {self._languages}. A system of "
                "type `pivot` or `multilingual` can go through a third language."
            )
        if system.train:
            return [name for name in fitting if name in system.train]
        seen = parent.origin.names if parent else ()
        return [name for name in fitting if name not in seen] or fitting

    def _real(self, parent: Built | None) -> list[Feed]:
        data, system, names = self._data, self._system, self._chosen(parent)
        inherited = parent.feeds if parent and not isinstance(system, NeuralSystem) else ()
        known = [*names, *system.back_translate, *(feed.name for feed in inherited)]
        for name in system.weights.keys() - known:
            raise UserError(
                f"{self._place}.weights: It does not train on `{name}`. {suggest(name, known)}"
            )
        steps = [data.prepare(name, self._config.stages_of(system))[-1] for name in names]
        if system.train_size:
            size = {"train_size": system.train_size}
            steps = [
                data.step(
                    "sample",
                    self._name,
                    [data.plan.languages_of(step), size, {"corpus": i}],
                    corpora=steps,
                )
                for i, step in enumerate(steps)
            ]
        self._origins.append(Origin(names, steps))
        weights = (system.weights.get(name, self._config.train[name].weight) for name in names)
        return list(map(Feed, names, steps, weights, strict=True))

    def _distilled(self, feeds: list[Feed], reference: str) -> Iterator[Feed]:
        for feed in feeds:
            languages = self._languages_of(feed)
            teacher = self._systems.find(f"{self._place}.distil", reference, languages)
            yield self._remade(feed, "target", teacher, languages)

    def _remade(self, feed: Feed, side: str, by: Built, languages: Languages) -> Feed:
        """The pairs with a new `side`: a translation of the side that the system can read."""
        data, label = self._data, f"{feed.name} for {self._name}"
        read = self._languages_of(feed).index(by.languages.source)
        sides = {"read": read, "written": Languages._fields.index(side)}
        made = by.without_glossary().step(
            data, "synthesise", label, languages, sides, text=feed.step
        )
        self._origins.append(by.origin)
        return Feed(feed.name, data.exclude(label, made), feed.weight, side == "source")

    def _back_translated(self) -> Iterator[Feed]:
        system, languages = self._system, self._languages
        for name in dict.fromkeys(system.back_translate):
            place = f"{self._place}.back_translate_with"
            reverse = self._systems.find_or_train(
                place, system.back_translate_with, languages.reverse, system
            )
            text = Feed(name, self._data.plan.monolingual[name][-1], system.weights.get(name, 1))
            self._origins.append(Origin([f"{name} (back-translated)"]))
            yield self._remade(text, "source", reverse, languages)

    def _bridged(self, feeds: list[Feed], reference: str) -> Iterator[Feed]:
        """A corpus of one of its languages and a third, with the third translated into the other.

        After Firat et al. (2016). Such pairs go untagged, since the direction has no real ones.
        """
        source, target = self._languages
        pairs = {frozenset(self._languages_of(feed)) for feed in feeds}
        for feed in feeds if {source, target} not in pairs else ():
            own = set(self._languages_of(feed))
            for side, made, kept in (("source", source, target), ("target", target, source)):
                if kept in own and {made, third := min(own - {kept})} in pairs:
                    place, leg = f"{self._place}.bridge", Languages(third, made)
                    by = self._systems.find_or_train(place, reference, leg, self._system)
                    turned = Languages(
                        *(third if code == made else code for code in (source, target))
                    )
                    bridged = self._remade(self._turned(feed, turned), side, by, self._languages)
                    yield bridged._replace(has_made_up_source=False)

    def _in_all_directions(self, real: list[Feed], system: MultilingualSystem) -> list[Feed]:
        for code in set(self._languages).difference(*map(self._languages_of, real)):
            raise UserError(f"{self._place}: None of its corpora has `{code}`.")
        feeds = [*real, *(self._bridged(real, system.bridge) if system.bridge else ())]
        turned = (self._turned(feed, self._languages_of(feed).reverse) for feed in feeds)
        return [*feeds, *turned] if system.both_ways else feeds

    def feeds(self, parent: Built | None) -> list[Feed]:
        system, feeds = self._system, self._real(parent)
        if isinstance(system, MultilingualSystem):
            feeds = self._in_all_directions(feeds, system)
        else:
            feeds = [self._turned(feed, self._languages) for feed in feeds]
        if system.distil:
            feeds = list(self._distilled(feeds, system.distil))
        if parent:
            self._origins.append(parent.origin)
        return [*feeds, *self._back_translated()]
