import IPython.display
import pytest


@pytest.fixture
def shown(monkeypatch):
    """What a notebook is given to display."""
    outputs = []
    monkeypatch.setattr(IPython.display, "display", lambda thing, **_: outputs.append(thing))
    monkeypatch.setenv("OLK_EXPLORE", "live")
    return outputs
