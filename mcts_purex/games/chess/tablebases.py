"""Endgame tables, read through python-chess, with the fifty-move rule in mind."""

import os
from pathlib import Path
from typing import NamedTuple

import chess
import chess.syzygy

from mcts_purex.errors import InputError


class Verdict(NamedTuple):
    """For the player to move."""

    value: float
    plies: int  # until the next capture, pawn move or mate, if the value is not ½
    reason: str = "tablebases"


def open_syzygy(folders: str) -> chess.syzygy.Tablebase:
    """`folders` are separated as in PATH."""
    tables, found = chess.syzygy.Tablebase(), 0
    for folder in filter(None, folders.split(os.pathsep)):
        if not Path(folder).is_dir():
            raise InputError(f"{folder} is not a folder")
        found += tables.add_directory(folder)
    if not found:
        raise InputError(f"no Syzygy tables in {folders}")
    return tables


def by_rule(board: chess.Board) -> Verdict | None:
    """The verdict if the game is over."""
    if not any(board.generate_legal_moves()):
        return Verdict(0.0, 0, "checkmate") if board.is_check() else Verdict(0.5, 0, "stalemate")
    if board.is_insufficient_material():
        return Verdict(0.5, 0, "insufficient material")
    if board.halfmove_clock >= 100:
        return Verdict(0.5, 0, "fifty-move rule")
    if board.halfmove_clock >= 8 and board.is_repetition(3):
        return Verdict(0.5, 0, "threefold repetition")
    return None


def probe(tables: chess.syzygy.Tablebase, board: chess.Board) -> Verdict:
    """Raises `KeyError` if the tables do not hold the position."""
    if verdict := by_rule(board):
        return verdict
    wdl = tables.probe_wdl(board)
    if abs(wdl) < 2:  # a draw, or a win that takes more than fifty moves
        return Verdict(0.5, 0)
    plies = abs(tables.probe_dtz(board)) if board.halfmove_clock else 0
    return Verdict(0.5 if plies + board.halfmove_clock > 100 else float(wdl > 0), plies)


def after(tables: chess.syzygy.Tablebase, board: chess.Board, move: chess.Move) -> Verdict:
    """The verdict for the player who makes `move`. A mate counts as -1 plies, to come first."""
    board.push(move)
    try:
        value, plies, _ = probe(tables, board)
        return Verdict(1 - value, -1 if board.is_checkmate() else plies)
    finally:
        board.pop()
