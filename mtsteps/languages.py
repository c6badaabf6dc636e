"""Language codes, however they are spelt."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import langcodes

from mtsteps.errors import UserError

NOT_A_CODE = "`{}` is not a language code, such as de, pt-BR or zh-Hans."

_CODE = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{1,8})*", re.IGNORECASE)
_CHINESE = {"zh", "yue", "lzh", "wuu"}
_WITHOUT_SPACES = _CHINESE | {"ja", "th", "lo", "km", "my", "bo", "dz"}


class Languages(NamedTuple):
    source: str
    target: str

    @property
    def reverse(self) -> Languages:
        return Languages(self.target, self.source)

    def __str__(self) -> str:
        return f"{self.source} to {self.target}"


@lru_cache(4096)
def standard_code(code: str) -> str | None:
    """The BCP 47 spelling (`pt_br` is `pt-BR`, `deu` is `de`), or None if it is no code."""
    code = code.strip()
    if not _CODE.fullmatch(code):
        return None
    try:
        return langcodes.standardize_tag(code, macro=True)
    except ValueError:
        return None


def base_language(code: str) -> str:
    """A standard code without its script and region."""
    return code.partition("-")[0]


def closeness(label: str, language: str) -> int:
    """Whether a label in a file names the language: 2 exactly, 1 but for the variety, or 0."""
    code = label_code(label)
    if standard_code(code) is None:
        return 0
    bases = {base_language(code), base_language(language)}
    return (code == language) + (len(bases) == 1 or bases == {"no", "nb"})


def _same_variety(first: str, second: str) -> bool:
    """Whether two codes of one language could mean the same: `zh-Hans` and `zh-CN` do."""
    one, other = langcodes.get(first), langcodes.get(second)
    if "-" not in first or "-" not in second:
        return True
    regions = {one.territory, other.territory} - {None}
    return len(regions) < 2 and one.maximize().script == other.maximize().script


def choose_label(labels: Iterable[str], language: str) -> str:
    """Of the languages in a file, as standard codes, the one that is meant by `language`."""
    present = sorted(set(labels))
    if language in present:
        return language
    fitting = [
        code for code in present if closeness(code, language) and _same_variety(code, language)
    ]
    if len(fitting) > 1 and base_language(language) in fitting:
        return base_language(language)
    if len(fitting) > 1:
        raise UserError(f"It has {' and '.join(fitting)}. Say which of them `{language}` is to be.")
    if not fitting:
        raise UserError(
            f"It has no `{language}`. Its languages are: {', '.join(present) or 'none'}."
        )
    return fitting[0]


def choose_labels(labels: Iterable[str], languages: Languages) -> Languages:
    present = set(labels)
    source = choose_label(present, languages.source)
    target = choose_label(present, languages.target)
    if source == target:
        raise UserError(f"It has only `{source}` for both languages.")
    return Languages(source, target)


def label_code(label: str) -> str:
    """A file's label for a language, in the standard spelling if it has one."""
    return standard_code(label.partition("@")[0]) or label  # gettext writes sr@latin


def code_of_name(name: str) -> str | None:
    """The two-letter code of the language that has this name in English."""
    if not (name.isascii() and name.isalpha() and len(name) > 3):
        return None
    try:
        found = langcodes.find(name, "en")
    except LookupError:
        return None
    return (
        str(found)
        if len(str(found)) == 2 and found.display_name().lower() == name.lower()
        else None
    )


def names_of(language: str, readers: Iterable[str]) -> set[str]:
    """What the speakers of some languages call a language, in lower case."""
    codes = [langcodes.get(code) for code in (language, base_language(language))]
    return {code.display_name(reader).casefold() for code in codes for reader in readers}


def is_chinese(code: str) -> bool:
    return base_language(code) in _CHINESE


def writes_spaces(code: str) -> bool:
    return base_language(code) not in _WITHOUT_SPACES
