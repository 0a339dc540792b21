"""One colour, one meaning. The hues are Okabe and Ito's, which colour-blind readers tell apart."""

import colorsys
import functools
import re
from typing import Any

import numpy as np

from olkcore._base.extras import import_extra

POSITIVE = "#0072B2"  #: the class y = +1 (blue)
NEGATIVE = "#E69F00"  #: the class y = −1 (orange)
METHOD = "#D55E00"  #: the paper's method (vermilion)
BASELINE = "#6E6E6E"  #: its plain rival (grey)
OURS = "#009E73"  #: our variant (green)
BOUND = "#000000"  #: bounds and the truth, drawn dashed
OTHER = "#56B4E9"  #: a further series (sky blue)
ANOTHER = "#CC79A7"  #: and one more (reddish purple)
WASH = "#EEEEEE"  #: a region set apart
PAPER = "#FFFFFF"  #: the page itself
INK = "#222222"  #: its text

#: The colours that curves take in turn when none is given.
SERIES = [METHOD, BASELINE, OURS, OTHER, ANOTHER]

#: What each colour becomes in the dark theme.
DARK = {
    POSITIVE: "#4FA8E0",
    NEGATIVE: "#F0B030",
    METHOD: "#F5803A",
    BASELINE: "#A3A3A3",
    OURS: "#2FC49A",
    BOUND: "#F2F0EB",
    OTHER: "#8FD3F7",
    ANOTHER: "#DD97BE",
    WASH: "#272A30",
    PAPER: "#16181C",
    INK: "#E3E1DC",
}

#: The names that work without matplotlib, with its values.
_NAMED = {
    "black": BOUND,
    "k": BOUND,
    "white": PAPER,
    "w": PAPER,
    "grey": "#808080",
    "gray": "#808080",
    "red": "#FF0000",
    "r": "#FF0000",
    "green": "#008000",
    "g": "#008000",
    "blue": "#0000FF",
    "b": "#0000FF",
    "orange": "#FFA500",
    "purple": "#800080",
}


def shades(colour: str, n: int) -> list[str]:
    """Return ``n`` shades of a colour, from light to dark, for an ordered family of curves.

    Examples
    --------
    >>> shades("#808080", 3)
    ['#c0c0c0', '#868686', '#4d4d4d']
    """
    rgb = _rgb(colour)
    ramp = np.linspace((1 + rgb) / 2, 0.6 * rgb, n) if n > 1 else [rgb]
    return [_hex(shade) for shade in ramp]


@functools.lru_cache(maxsize=1024)
def themed(colour: str) -> str:
    """Return CSS for a colour that follows the theme.

    Outside the palette, the dark theme reverses lightness, so that faint stays faint.

    Examples
    --------
    >>> themed(POSITIVE), themed("#CCCCCC")
    ('light-dark(#0072B2,#4FA8E0)', 'light-dark(#CCCCCC,#454545)')
    """
    if colour == "none":
        return colour
    rgb = _rgb(colour)
    light = _hex(rgb).upper()
    hue, lightness, saturation = colorsys.rgb_to_hls(*rgb)
    reversed_ = colorsys.hls_to_rgb(hue, 0.95 - 0.85 * lightness, saturation)
    return f"light-dark({light},{DARK.get(light, _hex(reversed_))})"


def _rgb(colour: Any) -> np.ndarray:
    if isinstance(colour, str):
        colour = _NAMED.get(colour, colour)
        if re.fullmatch(r"C\d", colour):
            colour = SERIES[int(colour[1]) % len(SERIES)]
        if re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
            return np.array(list(bytes.fromhex(colour[1:]))) / 255
    try:
        return np.array(import_extra("matplotlib.colors", "notebook").to_rgb(colour))
    except ImportError:
        raise ValueError(f'The colour {colour!r} is unknown. Write it as "#RRGGBB".') from None


def _hex(rgb: Any) -> str:
    return "#" + bytes(round(255 * part) for part in rgb).hex()
