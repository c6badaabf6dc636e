"""SVG with no style sheet, so that it looks alike in the page and in any editor."""

import html
import unicodedata
from collections.abc import Iterable

from mtsteps.text.characters import NOT_IN_XML

FONT_SIZE = 12


def escaped(text: object) -> str:
    return html.escape(NOT_IN_XML.sub("\ufffd", str(text)))


def tag(name: str, content: str = "", **attributes: object) -> str:
    """`content` is markup."""
    values = {k: f"{v:.5g}" if isinstance(v, float) else v for k, v in attributes.items()}
    given = "".join(f' {k.replace("_", "-")}="{escaped(v)}"' for k, v in values.items())
    return f"<{name}{given}>{content}</{name}>" if content else f"<{name}{given}/>"


def label(text: str, x: float, y: float, anchor: str = "middle", turn: int = 0) -> str:
    """Text whose middle is at the height y. It takes the colour of the page's."""
    place = f"translate({x:.1f} {y:.1f})" + f" rotate({turn})" * bool(turn)
    return tag("text", escaped(text), transform=place, dy=4, text_anchor=anchor)


def rule(path: str, opacity: float = 0.15) -> str:
    return tag("path", d=path, stroke="currentColor", opacity=opacity, fill="none")


def width_of(text: str) -> float:
    """Roughly."""
    wide = sum(c in "mwMW%@" or unicodedata.east_asian_width(c) in "WF" for c in text)
    return FONT_SIZE * (0.6 * len(text) + 0.45 * wide + 0.1 * sum(map(str.isupper, text)))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 3]}…{text[most // 3 - most + 1 :]}"


def drawing(title: str, width: float, height: float, parts: Iterable[str]) -> str:
    return tag(
        "svg",
        "".join(parts),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        role="img",
        aria_label=title,
        font_family="system-ui, sans-serif",
        font_size=FONT_SIZE,
        fill="currentColor",
    )
