"""A figure as HTML, at its start. ``static/figure.js`` enables the controls."""

import json
import math
import uuid
from html import escape
from typing import Any

import numpy as np

from olkcore.viz._controls import MOST_POINTS, Control, ListControl, PointsControl, RangeControl
from olkcore.viz._drawing.panel import Panel
from olkcore.viz._figure import Figure
from olkcore.viz._text import to_html, to_plain

LOG_STEPS = 200  # positions on a logarithmic slider


def figure_markup(figure: Figure) -> str:
    """Return the controls, the panels and the readout, which can be read with no script."""
    frame = figure.frame(figure.start)
    spec = {
        "controls": [_spec(control) for control in figure.controls],
        "scales": [{"x": panel["x"], "y": panel["y"]} for panel in frame["panels"]],
    }
    controls = "".join(_control(c, c.name == figure.play) for c in figure.controls)
    alts = [figure.alt] + [f"Panel {k + 1} of the same figure." for k in range(1, figure.n_panels)]
    panels = "".join(map(_panel, frame["panels"], alts))
    return (
        f'<div class="olk-figure" data-spec="{escape(json.dumps(spec))}">'
        f'<div class="olk-controls">{controls}</div>'
        f'<div class="olk-panels" data-count="{figure.n_panels}">{panels}</div>'
        f'<div class="olk-readout" aria-live="polite">{frame["readout"]}</div></div>'
    )


def _panel(panel: Panel, alt: str) -> str:
    return (
        f'<div class="olk-panel" data-kind="{panel["kind"]}" style="{panel["style"]}">'
        f'<div class="olk-stage">{panel["stage"]}</div><div class="olk-plot">'
        f'<div class="olk-drawing" role="img" aria-label="{escape(alt)}">{panel["drawing"]}</div>'
        "</div></div>"
    )


def _spec(control: Control) -> dict[str, Any]:
    """Return what the script must know about a control."""
    spec: dict[str, Any] = {"name": control.name, "start": control.start}
    if isinstance(control, RangeControl):
        low, high = control.extremes()
        return spec | {
            "kind": "range",
            "low": float(low),
            "high": float(high),
            "log": control.slider.log,
        }
    if isinstance(control, ListControl):
        if control.is_slider:  # JSON has no infinity
            spec["values"] = np.nan_to_num(np.array(control.values, dtype=float)).tolist()
        return spec | {"kind": "list", "low": 0, "high": len(control.values) - 1, "log": False}
    return spec | {
        "kind": "points",
        "label": to_plain(control.label),
        "click": _click(control),
        "move": control.points.move.replace("none", ""),
        "add": control.points.add,
        "most": MOST_POINTS,
        "panels": list(control.points.panels),
    }


def _click(control: PointsControl) -> str:
    if control.points.marked is not None:
        return "mark"
    return "" if control.points.y is None else "flip"


def _control(control: Control, play: bool) -> str:
    if isinstance(control, PointsControl):
        return f'<div class="olk-control olk-hint">{_points(control)}</div>'
    spoken = escape(to_plain(control.label))
    if isinstance(control, ListControl) and not control.is_slider:
        texts = [control.text(k) for k in range(len(control.values))]
        body = _choices(spoken, texts, control.start)
    else:
        text = escape(control.text(control.start))
        width = max(len(control.text(stop)) for stop in control.stops(40))
        body = (
            f'<input type="range" aria-label="{spoken}" aria-valuetext="{text}" '
            f'{_track(control)} autocomplete="off" disabled>'
            f'<output aria-live="off" style="--letters:{width}">{text}</output>'
        )
    if play:
        body += (
            '<button type="button" class="olk-play" aria-label="Play" aria-pressed="false" '
            "disabled></button>"
        )
    label = f'<span class="olk-label">{to_html(control.label)}</span>'
    return f'<div class="olk-control">{label}<span class="olk-input">{body}</span></div>'


def _track(control: RangeControl | ListControl) -> str:
    low, high = control.extremes()
    if isinstance(control, ListControl):
        return f'min="0" max="{high}" value="{control.start}"'
    if control.slider.log:
        share = math.log(control.start / low) / math.log(high / low)
        return f'min="0" max="{LOG_STEPS}" value="{round(LOG_STEPS * share)}"'
    return f'min="{low}" max="{high}" step="{control.step}" value="{control.start}"'


def _choices(spoken: str, texts: list[str], start: int) -> str:
    group = uuid.uuid4().hex[:8]
    choices = "".join(
        f'<label><input type="radio" name="{group}" value="{k}" autocomplete="off" disabled'
        f"{' checked' * (k == start)}><span>{to_html(text)}</span></label>"
        for k, text in enumerate(texts)
    )
    return f'<span class="olk-choices" role="radiogroup" aria-label="{spoken}">{choices}</span>'


def _points(control: PointsControl) -> str:
    """Return the buttons that add and remove points, if the reader may."""
    if not control.points.add:
        return ""
    html = ""
    if control.points.y is not None:
        html = "A click on empty space adds" + _choices("The new label", ["● +1", "▲ −1"], 0)
    return (
        f'<span class="olk-input">{html}'
        '<button type="button" data-does="add" disabled>Add a point</button>'
        '<button type="button" data-does="remove" disabled>Remove the ringed one</button></span>'
    )
