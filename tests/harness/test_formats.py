"""Runs stored in each released format must open, whole, for ever. The dumps are never remade."""

import contextlib
import sqlite3
from pathlib import Path

import pytest

from mcts_purex import report


@pytest.fixture
def reopen(tmp_path, no_figures):
    def reopen(name):
        with contextlib.closing(sqlite3.connect(tmp_path / "run.sqlite")) as database:
            database.executescript(Path(__file__).with_name(name).read_text(encoding="utf-8"))
        return report(tmp_path)

    return reopen


def test_a_study_of_format_1(reopen, tmp_path):
    rows = reopen("format-1-study.sql")
    assert [(row["strategy"], row["simple_regret"]) for row in rows] == [
        ("uct", 1.0),
        ("ucb/eba", 1.0),
    ]
    assert len((tmp_path / "decisions.csv").read_text().splitlines()) == 1 + 8


def test_a_tournament_of_format_1(reopen, tmp_path):
    (row,) = reopen("format-1-tournament.sql")
    assert (row["wins"], row["draws"], row["losses"], row["verdict"]) == (0, 4, 0, "inconclusive")
    assert (tmp_path / "games.pgn").read_text().count("[%eval") == 4 * 6
