"""The base of every group of settings.

A module named `settings` holds fields and their validation and nothing else. It stays light to
import, and it is no part of a step's key, which has the fields' values instead.
"""

import re
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError, model_validator
from pydantic_core import ErrorDetails

from mtsteps.errors import UserError, suggest

Auto = Literal["auto"]
AutoInt = PositiveInt | Auto


_BRANCH = re.compile(r".*\[.*\]|constrained-\w+|<.*>")


def _message(problem: ErrorDetails) -> str:
    kind, given = problem["type"], problem["input"]
    if kind == "value_error":
        return problem["msg"].removeprefix("Value error, ")
    if kind == "missing":
        return "This setting is required."
    if kind in ("model_type", "dict_type"):
        return f"Expected settings as `key: value`, not `{given}`."
    if kind != "literal_error":
        return f"{problem['msg'].replace('Input should', 'It should')}; it is `{given}`."
    choices = re.findall("'(.*?)'", problem["ctx"]["expected"])
    if choices == ["auto"]:
        return "It may also be `auto`."
    return f"`{given}` is unknown. {suggest(str(given), choices)}"


def _explain(error: ValidationError) -> str:
    """A line for each mistake: its place in the config, and what would be right there."""
    lines: dict[str, list[str]] = {}
    for problem in error.errors():
        # Pydantic adds the branches of a union to the place, under names like `literal['auto']`.
        place = ".".join(str(part) for part in problem["loc"] if not _BRANCH.fullmatch(str(part)))
        lines.setdefault(place, []).append(_message(problem))
    places: dict[str, list[str]] = {}  # a mistake in a system is in each of its variants
    for place, found in lines.items():
        places.setdefault(" ".join(found), []).append(place or "config")
    return "\n".join(
        f"{', '.join(own[:3])}{f' and {len(own) - 3} more' if own[3:] else ''}: {message}"
        for message, own in places.items()
    )


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        validate_default=True,  # else a default of 0 and a given 0.0 would make different keys
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if given is None:  # a key with nothing under it
            return {}
        if isinstance(given, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            unknown = [
                f"`{key}` is not a setting. {suggest(str(key), known)}"
                for key in given
                if key not in known
            ]
            if unknown:
                raise ValueError(" ".join(unknown))
        return given

    @classmethod
    def checked(cls, given: Any) -> Self:
        """Validate, and report mistakes in the user's terms."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise UserError(_explain(error)) from None

    def only[S: "Settings"](self, group: type[S]) -> S:
        """Those of the settings that belong to `group`, one of the classes that this inherits."""
        return group(**{name: getattr(self, name) for name in group.model_fields})
