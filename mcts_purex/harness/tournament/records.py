"""A tournament's games as PGN or SGF, and as CSV."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from mcts_purex.games.chess import notation
from mcts_purex.harness.reporting.files import replacing, write_csv
from mcts_purex.harness.store import Store
from mcts_purex.harness.tournament.play import Played
from mcts_purex.harness.tournament.standings import Standings
from mcts_purex.protocols.scores import Score
from mcts_purex.specs import parse_spec

COLUMNS = [
    "round",
    "first_colour",
    "second_colour",
    "result",
    "termination",
    "reason",
    "plies",
    "opening",
]


class Record(NamedTuple):
    round: str
    names: tuple[str, str]  # by colour: White first, but Black in Go
    reward: float  # of the first colour
    played: Played

    @property
    def result(self) -> str:
        return "1-0" if self.reward > 0.5 else "0-1" if self.reward < 0.5 else "1/2-1/2"


def records(store: Store, standings: Standings) -> Iterator[Record]:
    """Exactly the games that the standings count."""
    for (a, b), standing in standings.items():
        query = "SELECT pair, games FROM pairs WHERE a = ? AND b = ? ORDER BY pair LIMIT ?"
        for pair, games in store.rows(query, a, b, standing.pairs):
            for k, played in enumerate(Played(**game) for game in json.loads(games)):
                names = (b, a) if k != played.colour else (a, b)
                reward = 1 - played.reward if played.colour else played.reward
                yield Record(f"{pair + 1}.{k + 1}", names, reward, played)


def _comment(score: Score | None, milliseconds: int, sign: int) -> str:
    """PGN's evaluations are from White's side."""
    minutes, rest = divmod(milliseconds, 60_000)
    seconds = f"[%emt {minutes // 60}:{minutes % 60:02}:{rest / 1000:06.3f}]"
    if not score:
        return f"{{ {seconds} }}"
    centipawns, mate = score
    shown = f"{sign * centipawns / 100:.2f}" if mate is None else f"#{sign * mate}"
    return f"{{ [%eval {shown}] {seconds} }}"


def _pgn(record: Record, event: str, date: str, game: str, control: str) -> str:
    played, (name, options) = record.played, parse_spec(game)
    tags = {"Event": event, "Site": "?", "Date": date, "Round": record.round}
    tags |= {"White": record.names[0], "Black": record.names[1], "Result": record.result}
    if name == "chess":
        head, book = notation.split(played.opening)
        board = notation.read_fen(head, bool(options.get("chess960")))
        tags |= {"Variant": "Chess960"} if board.chess960 else {}
        tags |= {"SetUp": "1", "FEN": head} if board.chess960 or head != board.starting_fen else {}
        ply = board.ply()
        moves = [board.san_and_push(board.parse_uci(move)) for move in (*book, *played.moves)]
    else:
        tags |= {"Variant": game, "Opening": played.opening}
        ply, book, moves = played.colour, [], played.moves
    tags |= {"TimeControl": control, "Termination": played.termination, "PlyCount": str(len(moves))}
    words = []
    for k, move in enumerate(moves, -len(book)):
        words.append(f"{ply // 2 + 1}{'...' if ply % 2 else '.'} {move}")
        words.append(
            "{ book }"
            if k < 0
            else _comment(played.scores[k], played.milliseconds[k], -1 if ply % 2 else 1)
        )
        ply += 1
    words += [f"{{ {re.sub(r'[{}%]', '?', played.reason)} }}", record.result]
    lines = [""]
    for word in words:
        lines[-1:] = (
            [f"{lines[-1]} {word}".lstrip()]
            if len(lines[-1]) + len(word) < 79
            else [lines[-1], word]
        )
    escaped = {key: re.sub(r'(["\\])', r"\\\1", value) for key, value in tags.items()}
    return "\n".join(
        [*(f'[{key} "{value}"]' for key, value in escaped.items()), "", *lines, "", ""]
    )


def _sgf(record: Record, event: str, date: str, game: str, control: str) -> str:
    from mcts_purex.games import load_game
    from mcts_purex.games.go import sgf

    played, winner = record.played, "B" if record.reward > 0.5 else "W"
    how = {"normal": "R", "time forfeit": "T", "adjudication": ""}.get(played.termination, "F")
    result = (
        "0"
        if record.reward == 0.5
        else played.reason
        if played.reason[1:2] == "+" and how == "R"
        else f"{winner}+{how}"
    )
    about = {
        "EV": event,
        "DT": date.replace(".", "-"),
        "RO": record.round,
        "RE": result,
        "C": played.reason,
    }
    rules = load_game(game)
    return sgf.write(
        rules,
        rules.extend(played.opening, *played.moves),
        about | {"PB": record.names[0], "PW": record.names[1]},
    )


def export(store: Store, standings: Standings) -> None:
    event, game, players = store.note("name"), store.note("game"), store.note("players")
    ((started,),) = store.rows("SELECT min(started) FROM sittings")
    suffix, write = ("sgf", _sgf) if parse_spec(game)[0] == "go" else ("pgn", _pgn)
    with replacing(store.folder / f"games.{suffix}") as file:

        def rows() -> Iterator[tuple[object, ...]]:
            for record in records(store, standings):
                played, controls = (
                    record.played,
                    {players[name]["tc"] or "-" for name in record.names},
                )
                control = controls.pop() if len(controls) == 1 else "?"
                file.write(write(record, event, started[:10].replace("-", "."), game, control))
                yield (
                    record.round,
                    *record.names,
                    record.reward,
                    played.termination,
                    played.reason,
                    len(played.moves),
                    played.opening,
                )

        write_csv(store.folder / "games.csv", COLUMNS, rows())
