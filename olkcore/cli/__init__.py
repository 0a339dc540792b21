"""The ``olk`` command."""

from olkcore.cli.program import main

__all__ = ["main"]
