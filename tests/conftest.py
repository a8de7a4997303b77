import os

import pytest

from mcts_purex.harness.reporting.page import Page

# Each core has a test of its own, and PyTorch's threads would spin while they wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing is most of the time of a small run."""
    monkeypatch.setattr(Page, "figure", lambda page, name, figure: None)


@pytest.fixture(autouse=True)
def own_label_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("MCTS_PUREX_LABELS", str(tmp_path / "labels.sqlite"))
