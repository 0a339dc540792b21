"""Numbers and short formulas as text, with no typesetter to wait for."""

import functools
import re
import unicodedata
from collections.abc import Iterator
from html import escape, unescape
from numbers import Integral, Real
from typing import Any

import numpy as np

#: As in Pandoc, "$5 or $6" is money: a formula has no space inside its ends and no digit after.
FORMULA = re.compile(r"(?<!\\)\$(?!\s)([^$]+?)(?<![\s\\])\$(?!\d)")
TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)

RELATIONS = {
    "=": "=",
    "<": "&lt;",
    ">": "&gt;",
    r"\le": "≤",
    r"\leq": "≤",
    r"\ge": "≥",
    r"\geq": "≥",
    r"\ne": "≠",
    r"\approx": "≈",
    r"\sim": "∼",
    r"\propto": "∝",
    r"\in": "∈",
    r"\to": "→",
    r"\mid": "|",
    r"\cdot": "·",
    r"\times": "×",
}
SIGNS = {"+": "+", "-": "−", r"\pm": "±"}
SYMBOLS = {
    r"\ell": "<i>ℓ</i>",
    r"\varepsilon": "<i>ε</i>",
    r"\varphi": "<i>φ</i>",
    r"\lambda": "<i>λ</i>",
    r"\Lambda": "Λ",
    r"\infty": "∞",
    r"\partial": "∂",
    r"\nabla": "∇",
    r"\sum": "Σ",
    r"\star": "*",
    r"\ast": "*",
    r"\top": "⊤",
    r"\langle": "⟨",
    r"\rangle": "⟩",
    r"\dots": "…",
    r"\|": "‖",
    r"\%": "%",
    r"\{": "{",
    r"\}": "}",
    r"\,": "\N{THIN SPACE}",
    r"\;": " ",
    "\\ ": " ",
    "'": "′",
    ",": ",\N{THIN SPACE}",
    " ": "",
}
OPERATORS = {"cos", "sin", "exp", "ln", "log", "max", "min"}
WRAPPERS = {
    "_": "<sub>{}</sub>",
    "^": "<sup>{}</sup>",
    r"\sqrt": '√<span class="olk-overline">{}</span>',
    r"\bar": '<span class="olk-overline">{}</span>',
    r"\hat": '<span class="olk-hat">{}</span>',
    r"\mathcal": '<span class="olk-script">{}</span>',
}
UPRIGHT = {r"\mathrm", r"\mathsf", r"\mathbb", r"\operatorname"}


def spell(value: Any, digits: int = 3) -> str:
    """Return the value of a control or a tick as a reader would write it.

    Examples
    --------
    >>> [spell(value) for value in (-0.25, 2005, 50_000, 1e-5, 12.0, True)]
    ['−0.25', '2005', '50,000', '1e−5', '12', 'yes']
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, np.ndarray):
        return np.array2string(value, threshold=6, edgeitems=2, precision=digits)
    if not isinstance(value, Real):
        return getattr(value, "__name__", str(value)) if callable(value) else str(value)
    number = float(value)
    if isinstance(value, Integral) or 10**digits <= abs(number) < 1e7:
        text = f"{number:z,.0f}" if abs(number) >= 10_000 else f"{number:z.0f}"
    else:
        text = f"{number:z.{digits}g}"
    return text.replace("e-0", "e-").replace("-", "−").replace("inf", "∞")


def spell_apart(values: list[Any]) -> list[str]:
    """Spell values with as many digits as it takes to tell them apart.

    Examples
    --------
    >>> spell_apart([0.5, 0.9999, 1])
    ['0.5', '0.9999', '1']
    """
    for digits in range(3, 17):
        texts = [spell(value, digits) for value in values]
        if len(set(texts)) == len(values):
            return texts
    return [spell(value) for value in values]


@functools.lru_cache(maxsize=1024)
def to_html(text: str, strict: bool = False) -> str:
    r"""Escape text, and typeset the TeX between its dollar signs.

    A formula that is beyond this module is left as written, or if ``strict`` is an error.

    Examples
    --------
    >>> to_html(r"<b> $\theta_1$")
    '&lt;b&gt; <span class="olk-math"><i>θ</i><sub>1</sub></span>'
    """
    pieces = FORMULA.split(text)  # words, formula, words, ...
    pieces[::2] = [escape(words.replace(r"\$", "$")) for words in pieces[::2]]
    for k in range(1, len(pieces), 2):
        try:
            formula = _group(iter(TOKEN.findall(pieces[k])))
            pieces[k] = f'<span class="olk-math">{formula}</span>'
        except ValueError:
            if strict:
                raise
            pieces[k] = escape(f"${pieces[k]}$")
    return "".join(pieces)


def to_plain(text: str) -> str:
    r"""Return the text that a screen reader should speak.

    Examples
    --------
    >>> to_plain(r"slope $\theta$")
    'slope θ'
    """
    return unescape(re.sub(r"<.*?>", "", to_html(text)))


def _group(tokens: Iterator[str]) -> str:
    """Typeset tokens up to the closing brace."""
    html = ""
    for token in tokens:
        if token == "}":
            break
        follows_a_term = html and html[-1] not in " ([\N{THIN SPACE}"
        if follows_a_term and (token in RELATIONS or token in SIGNS):
            html += f" {_atom(token, tokens)} "
        else:
            html += _atom(token, tokens)
    return html


def _atom(token: str, tokens: Iterator[str]) -> str:
    """Typeset one token, with the arguments that it takes."""
    if token == "{":
        return _group(tokens)
    if token in WRAPPERS:
        return WRAPPERS[token].format(_argument(tokens))
    if token in UPRIGHT:
        return re.sub("</?i>", "", _argument(tokens))
    if token == r"\text":
        return escape("".join(iter(lambda: next(tokens, "}"), "}")).removeprefix("{"))
    for table in RELATIONS, SIGNS, SYMBOLS:
        if token in table:
            return table[token]
    if token.startswith("\\"):
        return _command(token[1:])
    return f"<i>{token}</i>" if token.isalpha() else escape(token)


def _argument(tokens: Iterator[str]) -> str:
    return _atom(next((token for token in tokens if token != " "), " "), tokens)


def _command(name: str) -> str:
    if name in OPERATORS:
        return name + "\N{THIN SPACE}"
    try:
        letter = unicodedata.lookup(f"GREEK SMALL LETTER {name}")
    except KeyError:
        raise ValueError(f"The TeX command \\{name} is not available here.") from None
    return f"<i>{letter}</i>" if name.islower() else letter.upper()
