"""The checks of the book's four labs. They need only NumPy, so that they run in the page."""

from olkcore.labs._lab import Lab

__all__ = ["Lab"]
