"""Putting a user's text into a message, safely and briefly."""

from collections.abc import Iterable


def quote(text: object) -> str:
    """Quote a cell, shortened, with control characters spelt out."""
    text = str(text)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(items: Iterable[object], most: int = 6) -> str:
    """Quote the first few items and count the rest."""
    items = list(items)
    shown = ", ".join(map(quote, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(n: int, noun: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"1 {noun}" if n == 1 else f"{n:,} {noun}s"
