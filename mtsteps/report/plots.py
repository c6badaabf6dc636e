"""Line charts, scatter plots and grids."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from mtsteps.report import axes
from mtsteps.report.svg import drawing, escaped, label, rule, shortened, tag, width_of
from mtsteps.systems.stored import SoftAlignment
from mtsteps.text.tokens import JOINER

# Each shows on white and on black. With the shapes, no two series differ by colour alone.
COLOURS = [
    "#3b82d6",
    "#e8772e",
    "#2ca06a",
    "#d6456b",
    "#9467d6",
    "#b8930b",
    "#17a5b8",
    "#a0705a",
    "#d46bc4",
    "#86a819",
    "#5b5fe0",
    "#d33f2f",
]
SHAPES = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.5 4.3 7.5h-8.6z",
    "m0-4.5 4.5 4.5-4.5 4.5-4.5-4.5z",
    "m0 4.5 4.3-7.5h-8.6z",
]
GREY = -1  # as a style
WIDTH, LEFT, RIGHT, TOP, BOTTOM = 440, 54, 420, 12, 222
LINE = 18  # the height of a line of text, and of a grid's cell
MOST_MARKED = 14  # points of a line


class Point(NamedTuple):
    x: Any  # a number, or the name of a category
    y: float
    range: tuple[float, float] | None = None


class Series(NamedTuple):
    name: str
    style: int
    points: Sequence[Point]


def _colour(style: int) -> str:
    return "#8a949f" if style == GREY else COLOURS[style % len(COLOURS)]


def _marker(style: int, x: float, y: float, hint: str = "") -> str:
    shape = f"M{x:.1f} {y:.1f}{SHAPES[max(style, 0) % len(SHAPES)]}"
    return tag("path", hint and tag("title", escaped(hint)), d=shape, fill=_colour(style))


def _across(share: float) -> float:
    return LEFT + share * (RIGHT - LEFT)


def _up(share: float) -> float:
    return BOTTOM + share * (TOP - BOTTOM)


def _frame(x: axes.Axis, y: axes.Axis, x_name: str, y_name: str) -> Iterator[str]:
    for share, text in y.ticks:
        yield rule(f"M{LEFT} {_up(share):.1f}H{RIGHT}")
        yield label(text, LEFT - 6, _up(share), "end")
    room = max(4, int((RIGHT - LEFT) / len(x.ticks) / width_of("n")) + 2)
    for share, text in x.ticks:
        yield rule(f"M{_across(share):.1f} {BOTTOM}v4", 0.5)
        yield label(shortened(text, max(room, 7)), _across(share), BOTTOM + 14)
    yield label(x_name, _across(0.5), BOTTOM + 34)
    yield label(y_name, 8, _up(0.5), turn=-90)


def _marks(series: Series, x: axes.Axis, y: axes.Axis, is_joined: bool) -> Iterator[str]:
    places = [(_across(x.share(point.x)), _up(y.share(point.y))) for point in series.points]
    stroke: dict[str, Any] = {"stroke": _colour(series.style), "fill": "none"}
    if is_joined:
        line = " ".join(f"{left:.1f},{top:.1f}" for left, top in places)
        yield tag("polyline", points=line, stroke_width=1.6, **stroke)
    every = -(-len(places) // MOST_MARKED) if is_joined else 1
    for point, (left, top) in list(zip(series.points, places, strict=True))[::-every]:
        if point.range:
            low, high = (_up(y.share(end)) for end in point.range)
            yield tag("path", d=f"M{left:.1f} {low:.1f}V{high:.1f}", opacity=0.5, **stroke)
        if series.name:
            yield _marker(series.style, left, top, f"{series.name}: {point.y:.4g}")


def _legend(series: Sequence[Series]) -> tuple[list[str], float]:
    """Its parts, and where it ends."""
    parts, left, top = [], 12.0, BOTTOM + 58.0
    for name, style in {shortened(s.name, 60): s.style for s in series if s.name}.items():
        if left > 12 and left + width_of(name) > WIDTH - 10:
            left, top = 12, top + LINE
        parts += [_marker(style, left, top), label(name, left + 9, top, "start")]
        left += width_of(name) + 26
    return parts, top + 10 if parts else top - 12


def chart(
    series: Sequence[Series],
    x_name: str,
    y_name: str,
    x_axis: Callable[[Sequence[Any]], axes.Axis] = axes.linear,
    is_joined: bool = True,
) -> str:
    points = [point for own in series for point in own.points]
    x = x_axis(list(dict.fromkeys(point.x for point in points)))
    y = axes.linear([value for point in points for value in (point.y, *(point.range or ()))])
    legend, height = _legend(series)
    marks = (mark for own in series if own.points for mark in _marks(own, x, y, is_joined))
    parts = [*_frame(x, y, x_name, y_name), *marks, *legend]
    return drawing(f"{y_name} by {x_name}", WIDTH, height, parts)


def grid(alignment: SoftAlignment) -> str:
    """A column for each source word, and a row for each target word."""
    columns, rows = ([shortened(word.strip(JOINER), 18) for word in side] for side in alignment[:2])
    left, top = (max(map(width_of, side), default=0) for side in (rows, columns))
    left, top, overhang = left + 10, 0.87 * top + 14, top / 2
    right, bottom = left + LINE * len(columns), top + LINE * len(rows)
    parts = [
        label(w, left + LINE * (i + 0.5), top - 5, "start", -60) for i, w in enumerate(columns)
    ]
    for j, (word, weights) in enumerate(zip(rows, alignment.weights, strict=True)):
        parts.append(label(word, left - 5, top + LINE * (j + 0.5), "end"))
        for i, weight in enumerate(weights):
            if weight >= 0.02:
                square = f"M{left + LINE * i:.1f} {top + LINE * j:.1f}h{LINE}v{LINE}h-{LINE}z"
                parts.append(tag("path", d=square, fill=COLOURS[0], opacity=round(weight, 2)))
    lines = [f"M{left + LINE * i:.1f} {top:.1f}V{bottom:.1f}" for i in range(len(columns) + 1)]
    lines += [f"M{left:.1f} {top + LINE * j:.1f}H{right:.1f}" for j in range(len(rows) + 1)]
    return drawing(
        " ".join(alignment.source), right + overhang, bottom + 2, [*parts, rule("".join(lines))]
    )
