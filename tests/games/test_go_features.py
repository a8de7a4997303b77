import random

import numpy as np
import pytest

from mcts_purex.compiled.jit import kernel
from mcts_purex.games.go import Go, features
from mcts_purex.games.go.board import BLACK, EDGE, EMPTY, SIDES, WHITE, play
from mcts_purex.games.go.notation import move_name

GAME = Go()


@pytest.fixture(scope="module")
def encoder():
    return features.Encoder(play=play, **features.equipment())


@kernel
def encode(encoder, board):
    encoder.encode(encoder, board)


def marked(encoder, board, plane):
    encode(encoder, board)
    points = np.flatnonzero(board.colour != EDGE)
    return set(points[encoder.planes[: len(points)] >> plane & 1 == 1].tolist())


def chain_and_liberties(board, stone):
    colours, chain, edge = board.colour.tolist(), set(), {stone}
    while edge:
        chain |= edge
        around = {point + step for point in chain for step in SIDES} - chain
        edge = {point for point in around if colours[point] == colours[stone]}
    return chain, {point for point in around if colours[point] == EMPTY}


def attempt(board, colour, move):
    """The board after a move, under the simple ko, or None."""
    (after := board.copy()).turn = colour
    play(after, move)
    return after if move != board.ko and chain_and_liberties(after, move)[1] else None


def is_caught(board, stone):
    """With its owner to move. Every capture on the board is tried as a defence."""
    us, (_, liberties) = board.colour[stone], chain_and_liberties(board, stone)
    if len(liberties) > 1 or board.ko:
        return False
    for point in np.flatnonzero(board.colour == 3 - us).tolist():
        if len(last := chain_and_liberties(board, point)[1]) == 1:
            liberties |= last
    for after in filter(None, (attempt(board, us, move) for move in liberties)):
        left = len(chain_and_liberties(after, stone)[1])
        if left > 2 or (left == 2 and not ataris_that_catch(after, stone)):
            return False
    return True


def ataris_that_catch(board, stone):
    ataris = chain_and_liberties(board, stone)[1]
    tried = {move: attempt(board, 3 - board.colour[stone], move) for move in ataris}
    return {move for move, after in tried.items() if after and is_caught(after, stone)}


@pytest.mark.parametrize("size", [4, 6, 9])
def test_liberties_kos_and_ladders_against_a_naive_reader(encoder, size):
    rng, board, seen = random.Random(size), Go(size).start(), 0
    for ply in range(70):
        moves = sorted(set(GAME.moves(board).values()) - {0})
        play(board, rng.choice(moves or [0]))
        board.passes = 0
        if ply % 4 and not board.ko:
            continue
        stones = np.flatnonzero((board.colour == BLACK) | (board.colour == WHITE)).tolist()
        counts = {stone: len(chain_and_liberties(board, stone)[1]) for stone in stones}
        for count in range(1, 5):
            expected = {stone for stone in stones if counts[stone] == count}
            assert marked(encoder, board, features.LIBERTIES + count - 1) == expected
        assert not board.ko or board.ko in marked(encoder, board, features.KO)
        catches = {s: ataris_that_catch(board, s) for s in stones if counts[s] == 2}
        (calm := board.copy()).ko = 0
        caught = {s for s in stones if catches.get(s) or (counts[s] == 1 and is_caught(calm, s))}
        ours = {m for s, found in catches.items() if board.colour[s] != board.turn for m in found}
        assert marked(encoder, board, features.CAUGHT) == caught
        assert marked(encoder, board, features.CATCHES) == ours
        seen += len(caught)
    assert seen > 10


@pytest.mark.parametrize(("breaker", "ataris"), [("", {"D5", "E4"}), (",Q17", set())])
def test_a_ladder_is_read_across_the_board(encoder, breaker, ataris):
    board = GAME.parse(f"size=19 black=C4,D3,E3,C5 white=D4{breaker}")
    assert set(map(move_name, marked(encoder, board, features.CATCHES))) == ataris


def test_stones_count_as_area_unless_they_are_unconditionally_dead(encoder):
    board = GAME.parse("size=5 black=A2,B2,C2,D2,E2,C1,A4 white=A1,E5")
    assert set(map(move_name, marked(encoder, board, features.THEIR_AREA))) == {"E5"}
    ours = set(map(move_name, marked(encoder, board, features.OUR_AREA)))
    assert ours == {"A4", *(f"{x}{y}" for x in "ABCDE" for y in (1, 2))}
