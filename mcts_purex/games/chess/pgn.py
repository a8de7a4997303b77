"""Positions from a PGN file: the end of each game's main line."""

import io
import itertools
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import chess
import chess.pgn

from mcts_purex.errors import InputError
from mcts_purex.files import Entry, located, read_text
from mcts_purex.games.chess import notation

# python-chess skips what it does not recognise, which would turn a mistyped move into no move.
_NOTES = re.compile(r'^\s*\[\s*\w+\s+".*$|^%.*|\{[^}]*\}|;.*|\$\d+', re.M)
_ENDS = re.compile(rf"{_NOTES.pattern}|(?P<result>1-0|0-1|1/2-1/2|\*)[ \t]*\n(?!\s*\))", re.M)
_TAGGED = re.compile(r'\s*\[\w+ ".*"\]')
_TOKEN = re.compile(
    r"[\s().!?+#*\x1a]+|1-0|0-1|1/2-1/2|[O0](?:-[O0]){1,2}|\d+|--|e\.p\."
    r"|[NBKRQ]?[a-h]?[1-8]?[-x]?[a-h][1-8](?:=?[NBRQ])?"
)


class _MainLine(chess.pgn.BaseVisitor[str]):
    def __init__(self, chess960: bool) -> None:
        self.chess960, self.tagged, self.head = chess960, False, ""
        self.names: list[str] = []

    def visit_header(self, tagname: str, tagvalue: str) -> None:
        self.tagged = True

    def visit_board(self, board: chess.Board) -> None:
        if self.head:
            return
        if type(board) is not chess.Board:
            raise InputError("only standard chess and Chess960 can be read")
        self.head = chess.STARTING_FEN
        if board.chess960 or board != chess.Board():
            start = notation.read_fen(board.fen(), self.chess960)
            self.head, self.chess960 = start.fen(), start.chess960

    def visit_move(self, board: chess.Board, move: chess.Move) -> None:
        if not move:
            raise InputError("a null move cannot be played")
        self.names.append(board.uci(move, chess960=self.chess960))

    def begin_variation(self) -> chess.pgn.SkipType:
        return chess.pgn.SKIP

    def result(self) -> str:
        return notation.join(self.head, self.names) if self.tagged or self.names else ""


def _position(path: Path, line: int, source: str, chess960: bool) -> str:
    """Of the one game in `source`, which starts at `line`; empty if that is only comments."""
    stream = io.StringIO(source)
    try:
        position = chess.pgn.read_game(stream, Visitor=lambda: _MainLine(chess960))
    except ValueError as error:
        with located(path, line + source.count("\n", 0, stream.tell() - 1)):
            raise InputError(str(error)) from None
    bare = _NOTES.sub(lambda note: "\n" * note[0].count("\n") + " ", source)
    for offset, row in enumerate(bare.split("\n")):
        if _TOKEN.sub("", row):
            word = next(word for word in row.split() if _TOKEN.sub("", word))
            raise InputError(f"{path}, line {line + offset}: {word[:40]!r} is not a move")
    return position or ""


def _games(text: str) -> Iterator[str]:
    """python-chess ends a game only at an empty line, and would run two together without one."""
    cuts = [found.end() for found in _ENDS.finditer(text) if found["result"]]
    for first, last in itertools.pairwise([0, *cuts, len(text)]):
        stream = io.StringIO(part := text[first:last])
        while (start := stream.tell()) < len(part):
            chess.pgn.skip_game(stream)
            yield part[start : stream.tell()]


def read(path: Path, chess960: bool) -> Iterator[Entry]:
    text = re.sub(r"(?m)^[ \t\ufeff]+(?=\[)|\ufeff", "", read_text(path, "replace"))
    line = 1
    for source in _games(text.replace("\xa0", " ")):
        entry = Entry(line, partial(_position, path, line, source, chess960))
        if _TAGGED.match(source) or (source.strip() and entry.text):
            yield entry
        line += source.count("\n")
