"""Training data: games that a UCI engine plays against itself, with its verdict on every position.

Games are stored in numbered shards. A shard depends only on the seed and its number and appears
whole or not at all, so generation resumes wherever it was stopped.
"""

import random
import subprocess
from pathlib import Path

import chess
import numpy as np

SHARD_POSITIONS = 100_000
MATE_SCORE = 10_000
MAX_PLIES = 300
DECIDED = 350  # centipawns
BLUNDER_RATE = 0.05  # a tree search spends most of its time beyond bad moves

# One row per position. A move is from | to << 6 | promotion << 12; castling takes the own rook.
PLY = np.dtype([("played", "u2"), ("best", "u2"), ("score", "i2"), ("first", "?")])


class Teacher:
    """A bare UCI pipe: python-chess's client would cost more than these shallow searches."""

    def __init__(self, process: "subprocess.Popen[str]", depth: int) -> None:
        assert process.stdin and process.stdout
        self.commands, self.replies, self.depth = process.stdin, process.stdout, depth
        self.commands.write("setoption name UCI_Chess960 value true\nsetoption name Hash value 2\n")

    def judge(self, position: str) -> tuple[chess.Move, int]:
        """The best move (null if there is none) and the mover's score in centipawns."""
        self.commands.write(f"position {position}\ngo depth {self.depth}\n")
        self.commands.flush()
        scored = ""
        for line in self.replies:
            if line.startswith("bestmove"):
                move = line.split()[1]
                kind, amount = scored.partition(" score ")[2].split()[:2]
                mate = MATE_SCORE if int(amount) > 0 else -MATE_SCORE
                score = max(-MATE_SCORE, min(MATE_SCORE, int(amount))) if kind == "cp" else mate
                return chess.Move.from_uci(move.replace("(none)", "0000")), score
            if " score " in line:
                scored = line
        raise EOFError("the labelling engine exited")


def _code(move: chess.Move) -> int:
    return move.from_square | move.to_square << 6 | (move.promotion or 0) << 12


def play_game(teacher: Teacher, rng: random.Random) -> list[tuple[int, int, int, bool]]:
    """One game from the standard start, with a partly random opening and occasional blunders."""
    board = chess.Board(chess960=True)
    position = f"fen {board.fen()} moves"
    opening = rng.randint(4, 14)
    patience = MAX_PLIES if rng.random() < 0.08 else 5  # a few games show how to finish
    rows: list[tuple[int, int, int, bool]] = []
    while len(rows) < MAX_PLIES and patience and board.halfmove_clock < 24:
        best, score = teacher.judge(position)
        if not best:
            break
        # Mostly the side that is ahead errs, which keeps games close for longer.
        rate = 0.5 if len(rows) < opening else BLUNDER_RATE if score > 50 else BLUNDER_RATE / 5
        erring = score > -40 and rng.random() < rate
        move = rng.choice(list(board.legal_moves)) if erring else best
        rows.append((_code(move), _code(best), score, not rows))
        patience -= abs(score) > DECIDED
        board.push(move)
        if board.halfmove_clock:
            position += f" {move.uci()}"
            if board.halfmove_clock >= 4 and board.is_repetition(2):
                break
        elif board.is_insufficient_material():
            break
        else:
            position = f"fen {board.fen()} moves"
    return rows


def write_shard(path: Path, engine: str, depth: int, seed: int) -> None:
    rng = random.Random(f"{seed}/{path.stem}")
    rows: list[tuple[int, int, int, bool]] = []
    with subprocess.Popen(
        [engine], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        teacher = Teacher(process, depth)
        while len(rows) < SHARD_POSITIONS:
            rows += play_game(teacher, rng)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        np.save(file, np.array(rows, PLY))
    partial.replace(path)


def missing_shards(folder: Path, positions: int) -> list[Path]:
    paths = (folder / f"{n:05}.npy" for n in range(-(-positions // SHARD_POSITIONS)))
    return [path for path in paths if not path.exists()]
