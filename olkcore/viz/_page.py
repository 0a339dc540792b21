"""A figure for the book: its HTML, and frames drawn in advance for when Python is not running."""

import base64
import gzip
import hashlib
import itertools
import json
import math
from html import escape
from pathlib import Path
from typing import Any

from olkcore.viz._figure import Figure
from olkcore.viz._markup import figure_markup

MAX_FRAMES = 150
USUAL_FRAMES = 64  # a continuous slider gets as many stops as fit in this


def page_markup(figure: Figure, folder: Path, url: str) -> str:
    """Write the recorded frames into ``folder``, which the page knows as ``url``. Return HTML."""
    recording = notice = ""
    if figure.controls:
        stops = recorded_stops(figure)
        frames = [figure.frame(settings) for settings in itertools.product(*stops)]
        spec = {"url": f"{url}/{_store(frames, folder)}", "stops": stops}
        recording = f' data-recording="{escape(json.dumps(spec))}"'
        notice = '<div class="olk-still">A recorded picture, at the values shown.</div>'
    return f'<div class="olk-explore"{recording}>{figure_markup(figure)}{notice}</div>'


def recorded_stops(figure: Figure) -> list[list[Any]]:
    """Return the settings of each control. Every combination of them is recorded."""
    for count in range(11, 2, -1):
        stops: list[list[Any]] = [control.stops(count) for control in figure.controls]
        n_frames = math.prod(map(len, stops))
        if n_frames <= USUAL_FRAMES:
            break
    if n_frames > MAX_FRAMES:
        raise ValueError(
            f"{figure.name} has {n_frames} frames, and a figure in the book may have "
            f"{MAX_FRAMES}. Give its controls fewer values or stops."
        )
    return stops


def _store(frames: list[Any], folder: Path) -> str:
    """Save the frames as a script, the one kind of file that a page opened from disk may read."""
    packed = gzip.compress(json.dumps(frames).encode(), compresslevel=6, mtime=0)
    name = hashlib.sha256(packed).hexdigest()[:12] + ".js"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(b'document.currentScript.result = "%s";' % base64.b64encode(packed))
    return name
