"""A language's plural forms, and which of an entry's two texts each is translated from."""

import re
from collections.abc import Collection

from babel.messages.plurals import PLURALS

from mtsteps.corpus.formats.po import plural_rule
from mtsteps.filling.message import Message
from mtsteps.filling.placeholders import UNDECLARED
from mtsteps.languages import base_language
from mtsteps.progress import log

_MILLIONS = "n != 0 && n % 1000000 == 0 ? 1 : 2"  # CLDR's form, which gettext's Romance rules lack
_DIGITS = (1, 2, 5, 3, 4, 6, 7, 8, 9, 0)
_SIMPLEST = {1: "0", 2: "(n != 1)"}


Plurals = list[list[int]]  # for each form, the numbers up to 1,000 that take it


def parse_plurals(field: str) -> Plurals:
    """Those of a header's field. An invalid one has none."""
    count = re.search(r"nplurals\s*=\s*([1-9][0-9]?)\b", field)
    try:
        rule = plural_rule(field)
        numbers: Plurals = [[] for _ in range(int(count[1]) if count else 0)]
        for number in range(1001):
            numbers[rule(number)].append(number)
    except ValueError, SyntaxError, ZeroDivisionError, IndexError:
        return []
    return numbers


def usual_plurals(language: str, counts_in_use: Collection[int]) -> str:
    """The header's field for a language, or a simple one that suits the existing translations."""
    known = PLURALS.get(language.replace("-", "_")) or PLURALS.get(base_language(language))
    if not known:
        log.warning(f"The plural forms of `{language}` are unknown. Check the header's guess.")
    count, rule = known or (2, _SIMPLEST[2])
    if _MILLIONS in rule and count not in counts_in_use:
        count, rule = 2, "(n > 1)" if "n == 0" in rule else _SIMPLEST[2]
    if count not in counts_in_use and (fewest := min(counts_in_use, default=0)) in _SIMPLEST:
        count, rule = fewest, _SIMPLEST[fewest]
    return f"nplurals={count}; plural={rule};"


def _suits(singular: Message, plural: Message, numbers: list[int]) -> bool:
    """`One file` will do for 1 alone, but not where 21 takes the same form."""
    for syntax in plural.syntaxes or [UNDECLARED]:
        own, wanted = (syntax.arguments(message.text).keys() for message in (singular, plural))
        are_named = all(not number and "(" in one for number, one in wanted - own)
        may_omit = numbers == [1] and (are_named or not syntax.counts_arguments)
        if own != wanted and not (may_omit and own < wanted):
            return False
    return 1 in numbers


def forms_of(singular: Message, plural: Message, plurals: Plurals) -> list[Message]:
    forms = []
    for numbers in plurals:
        is_singular = len(plurals) > 1 and _suits(singular, plural, numbers)
        digits = (digit for digit in _DIGITS if digit in numbers and len(plurals) > 2)
        forms.append((singular if is_singular else plural)._replace(digit=next(digits, None)))
    return forms
