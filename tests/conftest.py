import pytest

from mcts_purex.harness.reporting.page import Page


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing is most of the time of a small run."""
    monkeypatch.setattr(Page, "figure", lambda page, name, figure: None)


@pytest.fixture(autouse=True)
def own_label_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("MCTS_PUREX_LABELS", str(tmp_path / "labels.sqlite"))
