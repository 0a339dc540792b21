"""A recorded drawing as HTML and SVG. ``static/figure.css`` lays it out."""

from typing import TypedDict

from olkcore.viz._drawing.axis import Axis
from olkcore.viz._drawing.marks import GRID, Arrow, Mark, Shape, Text
from olkcore.viz._drawing.recorder import Recorder
from olkcore.viz._text import to_html


class Scale(TypedDict):
    """The values at the two ends of an axis; their logarithms if ``log``."""

    start: float
    end: float
    log: bool


class Panel(TypedDict):
    """One panel of one frame. The page replaces only the strings that have changed."""

    kind: str  # "axes", "bare" or "picture"
    style: str
    stage: str
    drawing: str
    x: Scale
    y: Scale


def to_panel(ax: Recorder) -> Panel:
    """Return what was drawn on ``ax``."""
    for mark in ax.marks:
        if not isinstance(mark, Text | Arrow):
            if "x" not in mark.shares:
                ax.x.drawn.append(mark.x)
            if "y" not in mark.shares:
                ax.y.drawn.append(mark.y)
    x, y = _scale(ax.x), _scale(ax.y)
    stage = _heading(ax)
    style = ""
    if not ax.bare:
        x_ticks = ax.x.labelled_ticks(x["start"], x["end"])
        y_ticks = ax.y.labelled_ticks(y["start"], y["end"])
        stage += _axis("x", ax.x.label, x_ticks) + _axis("y", ax.y.label, y_ticks)
    if ax.equal:
        style = f"--shape:{abs((x['end'] - x['start']) / (y['end'] - y['start'])):.4f}"
    kind = "bare" if ax.bare else "axes"
    return Panel(kind=kind, style=style, stage=stage, drawing=_drawing(ax, x, y), x=x, y=y)


def _scale(axis: Axis) -> Scale:
    start, end = axis.ends()
    return Scale(start=start, end=end, log=axis.log)


def _drawing(ax: Recorder, x: Scale, y: Scale) -> str:
    """Shapes stretch with the panel. Markers and arrows, above them, keep their size."""
    shapes = symbols = words = ""
    for mark in sorted(ax.marks, key=lambda mark: mark.zorder):
        across, up = mark.x, mark.y
        if "x" not in mark.shares:
            across = (ax.x.scaled(across) - x["start"]) / (x["end"] - x["start"])
        if "y" not in mark.shares:
            up = (ax.y.scaled(up) - y["start"]) / (y["end"] - y["start"])
        markup = mark.markup(across, 1 - up)
        if isinstance(mark, Shape):
            shapes += markup
        elif isinstance(mark, Text):
            words += markup
        else:
            symbols += markup
    stretched = f'<svg viewBox="0 0 {GRID} {GRID}" preserveAspectRatio="none">{shapes}</svg>'
    return f"<svg>{stretched}{symbols}</svg>{words}"


def _heading(ax: Recorder) -> str:
    entries = [_entry(label, marks) for label, marks in ax.key]
    if ax.key_heading:
        entries.insert(0, f"<span>{to_html(ax.key_heading, strict=True)}</span>")
    if ax.heading:
        entries.insert(0, f"<b>{to_html(ax.heading, strict=True)}</b>")
    return f'<div class="olk-key">{"".join(entries)}</div>'


def _entry(label: str, marks: list[Mark]) -> str:
    swatch = "".join(mark.swatch() for mark in marks)
    picture = f'<svg width="22" height="12" aria-hidden="true">{swatch}</svg>'
    return f"<span>{picture}{to_html(label, strict=True)}</span>"


def _axis(name: str, label: str, ticks: list[tuple[float, str]]) -> str:
    """The ticks float at their places, so an unseen copy of their labels keeps room for them."""
    spans = "".join(f'<span style="--at:{share:z.2%}">{text}</span>' for share, text in ticks)
    room = "".join(f"<span>{text}</span>" for _, text in ticks)
    return (
        f'<div class="olk-{name}-room">{room}</div>'
        f'<div class="olk-{name}-ticks" aria-hidden="true">{spans}</div>'
        f'<div class="olk-{name}-label">{to_html(label, strict=True)}</div>'
    )
