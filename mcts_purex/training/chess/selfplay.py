"""Chess training data: games that a UCI engine plays against itself, with their variations.

One search gives several lines. They label the position searched, and each line also labels the
position after its first move. Bad moves are tried in variations, so they do not spoil the result.
"""

import math
import random
import subprocess
from functools import cache, partial
from typing import NamedTuple

import chess
import numpy as np

from mcts_purex.compiled.struct import Array
from mcts_purex.errors import RunError
from mcts_purex.machine import find_program
from mcts_purex.training.shards import Recipe, digest

SHARD_POSITIONS = 250_000
LINES = 3
MATE_SCORE, MAX_SCORE = 10_000, 9_000  # a mate scores one less for each move that it takes
LEVEL, LOPSIDED, DECIDED = 80, 250, 450  # centipawns
OPENING_PLIES, MAX_PLIES = 16, 400
MAX_QUIET_PLIES = 30  # beyond that, scores shrink by a clock that the networks do not see
VARIATION_RATE = 0.3  # a tree search spends most of its time beyond bad moves
UNKNOWN = -1

# A move is from | to << 6 | promotion << 12; castling takes the own rook.
POSITION = np.dtype(
    [
        ("ply", "u2"),  # 0 is the next of `starts`; a parent is the latest row with one less
        ("move", "u2"),  # that led here
        ("best", "u2", LINES),  # in falling order, then zeros
        ("score", "i2", LINES),  # after each of those, in centipawns for the mover
        ("result", "i1"),  # the mover's half points; UNKNOWN in variations and unfinished games
    ]
)


class Candidate(NamedTuple):
    score: int
    moves: list[str]  # the first two, if it has two


class Teacher:
    """A bare UCI pipe: python-chess's client would cost more than these shallow searches."""

    def __init__(self, process: subprocess.Popen[str], depth: int) -> None:
        assert process.stdin and process.stdout
        self.commands, self.replies, self.depth = process.stdin, process.stdout, depth
        self.commands.write("uci\n")
        for name, value in {"UCI_Chess960": "true", "Hash": 2, "MultiPV": LINES}.items():
            self.commands.write(f"setoption name {name} value {value}\n")

    def search(self, position: str) -> list[Candidate]:
        """The best lines, best first; none if the game is over."""
        self.commands.write(f"position {position}\ngo depth {self.depth}\n")
        self.commands.flush()
        latest: dict[str, str] = {}  # by the number of the line
        for reply in self.replies:
            if reply.startswith("bestmove"):
                return sorted(map(_line, latest.values()), key=lambda line: -line.score)
            if " pv " in reply:
                latest[reply.partition(" multipv ")[2][:1]] = reply
        raise EOFError


def _line(info: str) -> Candidate:
    kind, amount, _ = info.partition(" score ")[2].split(maxsplit=2)
    if kind == "mate":
        score = (MATE_SCORE if int(amount) > 0 else -MATE_SCORE) - int(amount)
    else:
        score = max(-MAX_SCORE, min(MAX_SCORE, int(amount)))
    return Candidate(score, info.partition(" pv ")[2].split(maxsplit=2)[:2])


_move = cache(chess.Move.from_uci)


@cache
def _code(name: str) -> int:
    move = _move(name)
    return move.from_square | move.to_square << 6 | (move.promotion or 0) << 12


def _thin(board: chess.Board, rng: random.Random) -> None:
    """Take as many of each kind of piece from either side. Few whole games reach an ending."""
    share = rng.uniform(0.5, 0.9)
    for kind in range(chess.PAWN, chess.KING):
        sides = [list(board.pieces(kind, colour)) for colour in chess.COLORS]
        taken = sum(rng.random() < (share / 2 if kind == chess.PAWN else share) for _ in sides[0])
        for squares in sides:
            for square in rng.sample(squares, taken):
                board.remove_piece_at(square)
    board.castling_rights = board.clean_castling_rights()


def deal(rng: random.Random) -> chess.Board:
    """The standard start or a double Chess960 one, perhaps thinned, after a few random moves."""
    board, plies = chess.Board(chess960=True), rng.randint(0, 7)
    if rng.random() < 0.4:
        black, white = (
            chess.Board.from_chess960_pos(rng.randrange(960)).board_fen()[:8] for _ in range(2)
        )
        board.set_fen(f"{black}/pppppppp/8/8/8/8/PPPPPPPP/{white.upper()} w KQkq - 0 1")
        plies //= 2
    if rng.random() < 0.3:
        _thin(board, rng)
        if not board.is_valid():
            return deal(rng)
    for _ in range(plies):
        if moves := list(board.legal_moves):
            board.push(rng.choice(moves))
    return board.copy(stack=False)


class GameTree:
    """One game and its variations, as rows in depth-first order."""

    def __init__(self, teacher: Teacher, rng: random.Random) -> None:
        self.teacher, self.rng, self.board = teacher, rng, deal(rng)
        self.start = self.board.shredder_fen()
        self.position = f"fen {self.start} moves"
        self.rows: list[tuple[int, int, list[int], list[int], int]] = []

    def play(self) -> Array:
        """No rows if the random opening has already decided the game."""
        board, rng, main, lead = self.board, self.rng, [], 0
        lines = self.teacher.search(self.position)
        if not lines or abs(lines[0].score) > LOPSIDED:
            return np.empty(0, POSITION)
        patience = MAX_PLIES if rng.random() < 0.12 else 3  # a few games show how to finish
        while lines:
            lead = lines[0].score if board.turn else -lines[0].score
            patience = patience - 1 if abs(lead) > DECIDED else max(patience, 3)
            temperature = 40 if len(board.move_stack) < OPENING_PLIES else 6
            weights = [math.exp((line.score - lines[0].score) / temperature) for line in lines]
            chosen = rng.choices(lines, weights)[0]
            main.append(self._label_all_but(chosen, lines))
            if abs(lead) < DECIDED and rng.random() < VARIATION_RATE:
                self._vary(lines)
            # The reply is the line's own. Searching for it now and then changes who searches.
            main += self._follow(chosen, reply=rng.random() < 0.85)
            if not patience or self._stalled():
                break
            lines = self.teacher.search(self.position)
        rows = np.array(self.rows, POSITION)
        if (points := self._result(lead)) != UNKNOWN:  # White's
            white = (len(board.move_stack) - rows["ply"][main]) % 2 != board.turn
            rows["result"][main] = np.where(white, points, 2 - points)
        return rows

    def _label(self, ply: int, move: int, best: list[int], scores: list[int]) -> int:
        padding = [0] * (LINES - len(best))
        self.rows.append((ply, move, best + padding, scores + padding, UNKNOWN))
        return len(self.rows) - 1

    def _label_child(self, line: Candidate) -> int:
        move, reply = map(_code, line.moves)
        return self._label(len(self.board.move_stack) + 1, move, [reply], [-line.score])

    def _label_all_but(self, chosen: Candidate, lines: list[Candidate]) -> int:
        """Label the position, whose row is returned, and its children off the chosen line."""
        played = self.board.move_stack
        row = self._label(
            len(played),
            _code(played[-1].uci()) if played else 0,
            [_code(line.moves[0]) for line in lines],
            [line.score for line in lines],
        )
        for line in lines:
            if line is not chosen and len(line.moves) == 2:
                self._label_child(line)
        return row

    def _follow(self, line: Candidate, reply: bool) -> list[int]:
        """Play a line's move and perhaps its reply. Returns the row between them, if any."""
        between = [self._label_child(line)] if reply and len(line.moves) == 2 else []
        for name in line.moves[: 1 + len(between)]:
            self._push(name)
        return between

    def _push(self, name: str) -> None:
        self.board.push(_move(name))
        self.position += f" {name}"
        # A FEN is slow to write, and a long list of moves slow to read.
        if not self.board.halfmove_clock and len(self.position) > 140:
            self.position = f"fen {self.board.shredder_fen()} moves"

    def _vary(self, lines: list[Candidate]) -> None:
        """Try a move that the teacher spurned, often a capture or a check, and see what follows."""
        board, rng, liked = self.board, self.rng, [_move(line.moves[0]) for line in lines]
        if not (moves := [move for move in board.legal_moves if move not in liked]):
            return
        if rng.random() < 0.5:
            sample = rng.sample(moves, min(len(moves), 6))  # finding checks is slow
            moves = [*filter(board.is_capture, moves), *filter(board.gives_check, sample)] or moves
        position, plies = self.position, len(board.move_stack)
        self._push(rng.choice(moves).uci())
        while lines := self.teacher.search(self.position):
            self._label_all_but(lines[0], lines)
            self._follow(lines[0], reply=True)
            if abs(lines[0].score) > DECIDED or rng.random() < 0.65:
                break
        while len(board.move_stack) > plies:
            board.pop()
        self.position = position

    def _stalled(self) -> bool:
        board = self.board
        if board.halfmove_clock < 4:
            return board.is_insufficient_material() or len(board.move_stack) >= MAX_PLIES
        return board.halfmove_clock >= MAX_QUIET_PLIES or board.is_repetition(2)

    def _result(self, lead: int) -> int:
        """White's half points, by the rules or else by White's last `lead`, if that is clear."""
        if outcome := self.board.outcome():
            return 1 if outcome.winner is None else 2 * outcome.winner
        if abs(lead) > DECIDED and not self._stalled():
            return 2 * (lead > 0)
        return 1 if abs(lead) < LEVEL else UNKNOWN


def play_shard(engine: str, depth: int, positions: int, rng: random.Random) -> dict[str, Array]:
    starts, games = [], []
    try:
        with subprocess.Popen(
            [engine], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process:
            teacher = Teacher(process, depth)
            while positions > 0:
                tree = GameTree(teacher, rng)
                if len(rows := tree.play()):
                    starts.append(tree.start)
                    games.append(rows)
                    positions -= len(rows)
    except EOFError, OSError:
        raise RunError(f"the engine {engine} exited") from None
    rows = np.concatenate(games)
    # Columns compress better than rows.
    return {"starts": np.array(starts, "S"), **{name: rows[name] for name in POSITION.fields or ()}}


def recipe(engine: str, depth: int, positions: int = SHARD_POSITIONS) -> Recipe:
    engine = find_program(engine)
    settings = {"game": "chess", "engine": digest(engine), "depth": depth}
    return Recipe(settings, positions, partial(play_shard, engine, depth, positions))
