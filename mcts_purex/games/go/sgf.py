"""SGF files, through sgfmill."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sgfmill import sgf, sgf_grammar, sgf_moves

from mcts_purex.errors import InputError
from mcts_purex.files import read_bytes
from mcts_purex.games.go.notation import Record, coordinates, name_at

Play = tuple[int, str]  # colour and move


def games(path: Path, komi: float) -> Iterator[tuple[Record, list[Play]]]:
    """Each game's set-up and main line. `komi` is for a game that states none."""
    number = 1
    try:
        for number, tree in enumerate(sgf_grammar.parse_sgf_collection(read_bytes(path)), 1):  # noqa: B007
            game = sgf.Sgf_game.from_coarse_game_tree(tree, override_encoding="latin-1")
            root, (board, moves) = game.get_root(), sgf_moves.get_setup_and_moves(game)
            if root.has_property("GM") and root.get("GM") != 1:
                raise ValueError("it is not a game of Go")
            stated = root.get_raw("KM").strip() if root.has_property("KM") else b""
            record = Record(game.get_size(), float(stated.replace(b",", b".")) if stated else komi)
            for colour, place in board.list_occupied_points():
                record.stones[colour == "w"].append(name_at(*place))
            plays = [
                (int(colour == "w"), name_at(*move) if move else "pass") for colour, move in moves
            ]
            handicap = root.has_property("HA") and root.get("HA") > 1
            stated_turn = root.get("PL") == "w" if root.has_property("PL") else handicap
            record.turn = plays[0][0] if plays else int(stated_turn)
            yield record, plays
    except ValueError as error:
        raise InputError(
            f"{path}, game {number}: {str(error) or 'a property has a bad value'}"
        ) from None


def alternate(record: Record, plays: list[Play]) -> Record:
    """Add the moves to `record`, with a pass wherever a turn was skipped."""
    for colour, name in plays:
        record.names += ["pass"] * ((record.turn + len(record.names) + colour) % 2) + [name]
    return record


def write(game: Any, text: str, about: Mapping[str, str]) -> str:
    record = Record.read(game, text)
    tree = sgf.Sgf_game(record.size)
    for key, value in {**about, "KM": record.komi, "RU": "Chinese"}.items():
        tree.get_root().set(key, value)
    tree.get_root().set_setup_stones(
        *([coordinates(name) for name in names] for names in record.stones)
    )
    node = tree.get_root()
    for k, name in enumerate(record.names):
        (node := node.new_child()).set_move(
            "bw"[(record.turn + k) % 2], None if name == "pass" else coordinates(name)
        )
    return str(tree.serialise().decode())
