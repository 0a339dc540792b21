"""A stand-in for matplotlib's ``Axes`` that needs only NumPy."""

from olkcore.viz._drawing.areas import Areas
from olkcore.viz._drawing.words import Words


class Recorder(Areas, Words):
    """Notes what is drawn on it.

    An argument that it does not know is an error, never ignored, so that matplotlib can take over.
    """
