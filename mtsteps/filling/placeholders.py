"""The placeholders of each kind of format string that gettext has a flag for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import regex

from mtsteps.text.protect import PLACEHOLDER

_LITERAL = {"%%", "{{", "}}", "~~", "'{'", "'}'"}
_SAYS_WHICH = regex.compile(
    r"%(?!<PRI)(\(.*\)|[0-9]+[$%:]|L?[0-9]+$|\[|[<{]?\w+[>}%])|[$%]?\{[^:!}]|\$"
)
_PLAIN = regex.compile(r"%(?!<(?!PRI))[^*$]*[^*$mn%]")  # takes exactly one argument
_NUMBERED = regex.compile(r"^%([0-9]+)\$")


class Syntax(NamedTuple):
    pattern: str  # verbose
    escapes: tuple[tuple[str, str], ...] = ()  # how a special character is written as itself
    can_number: bool = False  # whether `%2$s` may take the second argument first
    counts_arguments: bool = False  # whether every plural form has to take all that have no name

    def find(self, text: str) -> list[str]:
        found = regex.finditer(self.pattern, text, regex.VERBOSE | regex.V1)
        return [match[0] for match in found if match[0] not in _LITERAL]

    def in_turn(self, text: str) -> list[str]:
        """The placeholders that take whichever argument is next, and so depend on their order."""
        return [one for one in self.find(text) if not _SAYS_WHICH.match(one)]

    def arguments(self, text: str) -> Counter[tuple[int, str]]:
        """Each placeholder with the number of its argument, or with 0 if it has a name."""
        turns, found = count(1), Counter[tuple[int, str]]()
        for one in self.find(text):
            if numbered := _NUMBERED.match(one):
                found[int(numbered[1]), _NUMBERED.sub("%", one)] += 1
            else:
                found[0 if _SAYS_WHICH.match(one) else next(turns), one] += 1
        return found

    def numbered(self, spans: Sequence[str]) -> list[str] | None:
        """A text's spans with `%1$s` for its first `%s` and so on, if the syntax allows that."""
        found = [one for span in spans for one in self.find(span)]
        if not self.can_number or any(
            _SAYS_WHICH.match(p) or not _PLAIN.fullmatch(p) for p in found
        ):
            return None
        turns = count(1)

        def number(match: regex.Match[str]) -> str:
            return match[0] if match[0] in _LITERAL else f"%{next(turns)}${match[0][1:]}"

        return [regex.sub(self.pattern, number, s, flags=regex.VERBOSE | regex.V1) for s in spans]


def _printf(own: str = "(?!)", can_number: bool = False) -> Syntax:
    usual = r"""(?:[0-9]+\$)? [-+\ \#0'I]* (?:\*(?:[0-9]+\$)?|[0-9]*)
        (?:\.(?:\*(?:[0-9]+\$)?|[0-9]*))? [hlLqjzZt]{0,2} [A-Za-z@%]"""
    return Syntax(f"%(?:{own}|{usual})?", (("%", "%%"),), can_number)


_FIELD = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_C = _printf(r"(?:[0-9]+\$)? [-+\#0-9.']* <PRI\w+>", can_number=True)
_BRACES = Syntax(rf"\{{\{{ | \}}\}} | {_FIELD}", (("{", "{{"), ("}", "}}")))
_TILDES = Syntax(
    r"~(?:[-+0-9,vV\#:@]|'.)*(?:/[^/]*/|[\s\S])", (("~", "~~"),), counts_arguments=True
)
_DIGITS = Syntax(r"%[1-9%]", (("%", "%%"),))
_QT = Syntax(r"%L?(?:[0-9]+|n)")

SYNTAXES = {
    **dict.fromkeys(["c", "objc", "awk", "tcl", "sh-printf"], _C),
    **dict.fromkeys(["javascript", "elisp", "librep"], _printf()),
    **dict.fromkeys(["lua", "d", "modula2", "ocaml"], _printf()._replace(counts_arguments=True)),
    **dict.fromkeys(["python-brace", "csharp", "c++", "rust"], _BRACES),
    **dict.fromkeys(["lisp", "scheme"], _TILDES),
    **dict.fromkeys(["smalltalk", "ycp"], _DIGITS),
    **dict.fromkeys(["qt-plural", "kde"], _QT),
    **dict.fromkeys(
        ["gcc-internal", "gfc-internal"],
        _printf(r"[<>'{}] | (?:[0-9]+\$)?[q+\#lw]*(?:\.\*)?[A-Za-z]"),
    ),
    "boost": _printf(r"[0-9]+% | \|[^|]*\|"),
    "go": _printf(r"[-+\#0-9.*]*\[[0-9]+\][A-Za-z]"),
    "java": Syntax(
        rf"''(*SKIP)(*FAIL) | '[^']+' | {_FIELD}", (("'", "''"), ("{", "'{'"), ("}", "'}'"))
    ),
    "java-printf": _printf(r"(?:[0-9]+\$|<)?[-+\#0-9.,(]*[tT]?[A-Za-z]", can_number=True),
    "kde-kuit": _QT._replace(escapes=(("<", "&lt;"),)),
    "object-pascal": _printf(r"(?:[0-9]*|\*):[-0-9.*]*[A-Za-z]"),
    "perl": _printf(r"(?:[0-9]+\$)?\*?v[0-9]*[a-z]", can_number=True),
    "perl-brace": Syntax(r"\{[A-Za-z_]\w*\}"),
    "php": _printf(r"(?:[0-9]+\$)?-?'.[-0-9.]*[a-zA-Z]", can_number=True),
    "python": _printf(r"\((?:[^()]|\([^()]*\))*\) [-+\ \#0-9.]* [hlL]? [A-Za-z%]")._replace(
        counts_arguments=True
    ),
    "qt": _QT._replace(counts_arguments=True),
    "ruby": _printf(r"[-+\#0-9.]* (?:<\w+>[-+\#0-9.]*[A-Za-z] | \{\w+\})", can_number=True),
    "sh": Syntax(r"\$(?:[A-Za-z_][A-Za-z0-9_]*|\{\w+\})", (("$", ""),)),
}

# What is surely a placeholder, though nothing says so.
UNDECLARED = Syntax(
    rf"""%% | %[A-Za-z_]\w+%(?![A-Za-z]) | {PLACEHOLDER} | %L?[1-9](?![0-9A-F])
    | \$[A-Za-z_][A-Za-z0-9_]* | \{{%.*?%\}}"""
)


def syntaxes_of(flags: Iterable[str]) -> tuple[Syntax, ...]:
    """Those that an entry's flags declare, such as `c-format`."""
    names = (f.removeprefix("possible-")[: -len("-format")] for f in flags if f.endswith("-format"))
    return tuple(SYNTAXES[name] for name in names if name in SYNTAXES)
