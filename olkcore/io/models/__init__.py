"""Saving and loading models."""

from olkcore.io.models.archive import MODELS, load, read_saved, reporting_damage, save
from olkcore.io.models.migrations import FORMAT_VERSION

__all__ = ["FORMAT_VERSION", "MODELS", "load", "read_saved", "reporting_damage", "save"]
