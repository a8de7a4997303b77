import itertools
import random

import chess
import pytest

from mcts_purex import kernel
from mcts_purex.games.chess import Chess, features, move_features, tactics
from mcts_purex.games.chess.features import Observer, observe
from mcts_purex.games.chess.move_features import move_rows

GAME = Chess(chess960=True)
WORTH = [0, 1, 3, 3, 5, 9, 100]
STARTS = ["PLACED", "MOBILE", "NEAR", "PASSED", "RACE", "ESCAPES", "SIEGE", "CHECKS", "SHIELD"]
STARTS += ["ARMY", "BIAS", "ROWS"]


@kernel
def _look(eye, board):
    eye.observe(eye, board)
    eye.count = eye.legal(board, eye.moves)
    return [move_rows(eye, board, eye.moves[i]) for i in range(eye.count)]


def look(board):
    """The position's rows, and those of each move."""
    eye = GAME.with_rules(Observer(observe=observe, exchange=tactics.exchange))
    found = _look(eye, GAME.setup(board.shredder_fen()))
    moves = [chess.Move(m & 63, m >> 6 & 63, m >> 12 or None) for m in eye.moves[:256].tolist()]
    return eye.rows[: eye.listed].tolist(), dict(zip(moves, found, strict=False))


def of_kind(rows, name):
    low, high = (getattr(features, STARTS[STARTS.index(name) + k]) for k in (0, 1))
    return sorted(row - low for row in rows if low <= row < high)


@pytest.fixture(scope="module")
def boards():
    rng, boards = random.Random(0), []
    for _ in range(5):
        board = chess.Board.from_chess960_pos(rng.randrange(960))
        while not board.is_game_over() and board.ply() < 160:
            board.push(rng.choice(list(board.legal_moves)))
            boards += [board.copy(stack=False)] * (rng.random() < 0.3)
    return boards


def test_rows_do_not_depend_on_the_colour_or_the_wing(boards):
    for board in boards:
        (board := board.copy()).set_castling_fen("-")
        board.ep_square = None
        rows, moves = look(board)
        for turned in board.mirror(), board.transform(chess.flip_horizontal):
            turned_rows, turned_moves = look(turned)
            assert sorted(turned_rows) == sorted(rows)
            assert sorted(turned_moves.values()) == sorted(moves.values())


def test_rows_agree_with_python_chess(boards):
    shields = 0
    for board in boards:
        rows, us = look(board)[0], board.turn
        flip, placed = 56 * (not us) ^ 7 * (board.king(us) % 8 > 3), []
        for square, piece in board.piece_map().items():
            sides = (board.attackers(side, square) for side in (piece.color, not piece.color))
            friends, foes = ([WORTH[board.piece_type_at(s)] for s in side] for side in sides)
            # Two pawns that bear on one square count as one.
            outnumbered = [len(side) - (side.count(1) == 2) > 1 for side in (foes, friends)]
            cheaper = min(foes, default=100) < WORTH[piece.piece_type]
            danger = 3 if cheaper else bool(foes) + (outnumbered == [True, False])
            place = (6 * (piece.color != us) + piece.piece_type - 1) * 64 + (square ^ flip)
            placed.append(8 * place + 2 * danger + bool(friends))
        assert of_kind(rows, "PLACED") == sorted(placed)
        for row, side in zip(of_kind(rows, "ESCAPES"), (us, not us), strict=True):
            steps = board.attacks(board.king(not side)) & ~board.occupied_co[not side]
            assert (row & 255).bit_count() == sum(not board.attackers(side, s) for s in steps)
        pinned = sum(board.is_pinned(piece.color, s) for s, piece in board.piece_map().items())
        assert sum(row // 6 % 2 == 0 for row in of_kind(rows, "SHIELD")) == pinned
        assert [len(of_kind(rows, name)) for name in ("SIEGE", "CHECKS", "ARMY")] == [2, 2, 2]
        assert len(of_kind(rows, "PASSED")) == len(of_kind(rows, "RACE"))
        assert max(rows) == rows[0] == features.BIAS and min(rows) >= 0
        shields += pinned
    assert shields


def test_each_move_has_its_own_rows_and_direct_checks_are_marked(boards):
    for board in boards:
        moves = look(board)[1]
        journeys = {(move.from_square, move.to_square) for move in moves}
        assert len({going // 2 for going, _, _ in moves.values()}) == len(journeys)
        for move, rows in moves.items():
            bounds = 0, move_features.DOING, move_features.AIMING, move_features.MOVE_ROWS
            assert all(
                a <= row < b for row, (a, b) in zip(rows, itertools.pairwise(bounds), strict=True)
            )
            if not (move.promotion or board.is_castling(move)):
                (after := board.copy()).push(move)
                check = (rows[1] - move_features.DOING) // 3 % 4
                assert (check in (1, 2)) == (move.to_square in after.checkers())
