import pytest


@pytest.fixture
def quick_figures(monkeypatch):
    """Figures are drawn but not rendered, which is most of a small report's time."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda self, file, **_: None)
    monkeypatch.setattr("matplotlib.layout_engine.ConstrainedLayoutEngine.execute", lambda *_: None)
