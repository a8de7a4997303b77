import itertools

import chess
import numpy as np
import pytest
from packed import unpacked
from support import program, run

from mcts_purex import InputError
from mcts_purex.errors import RunError
from mcts_purex.games.chess import Chess
from mcts_purex.training import shards
from mcts_purex.training.chess import samples, selfplay


@pytest.fixture(scope="module")
def recipe():
    return selfplay.recipe(program("stockfish"), depth=3, positions=3000)


@pytest.fixture(scope="module")
def folder(recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chess")
    shards.write_shard(*shards.claim(folder, recipe, 1, 1), recipe, 1)
    return folder


def move(code):
    return chess.Move(code & 63, code >> 6 & 63, code >> 12 or None)


def test_the_rows_are_trees_of_legal_moves_and_load_as_their_positions(folder):
    shard, data, game = dict(np.load(folder / "00000.npz")), samples.load(folder)[0], Chess(True)
    starts = iter(shard["starts"])
    for i, ply in enumerate(shard["ply"]):
        if not ply:
            board = chess.Board(next(starts).decode(), chess960=True)
        else:
            while len(board.move_stack) >= ply:
                board.pop()
            board.push_uci(move(int(shard["move"][i])).uci())
        assert len(board.move_stack) == ply and shard["best"][i, 0]
        assert all(board.is_legal(move(best)) for best in shard["best"][i].tolist() if best)
        loaded, expected = unpacked(data.boards, i), game.setup(board.shredder_fen())
        for field in "pieces", "sides", "turn", "castling", "passant", "passers":
            assert np.array_equal(getattr(loaded, field), getattr(expected, field))
    assert any(fen[:8].upper() != fen.split()[0][-8:] for fen in shard["starts"])


def test_scores_and_results_are_the_movers(folder):
    shard = dict(np.load(folder / "00000.npz"))
    score, result, plies = shard["score"][:, 0], shard["result"], shard["ply"]
    assert result[(result >= 0) & (score > 400)].mean() > 1.5
    assert result[(result >= 0) & (score < -400)].mean() < 0.5
    known = np.flatnonzero(result >= 0)
    for parent, child in itertools.pairwise(known):
        assert not plies[child] or result[parent] + result[child] == 2
        assert plies[child] in (0, plies[parent] + 1)
    first_children = np.flatnonzero(np.diff(plies.astype(int)) == 1)
    assert np.corrcoef(score[first_children], score[first_children + 1])[0, 1] < -0.8


def test_a_shard_depends_only_on_its_seed_and_number(folder, recipe, tmp_path):
    for name, seed, same in (
        ("00000.npz", 1, True),
        ("00001.npz", 1, False),
        ("00000.npz", 2, False),
    ):
        shards.write_shard(tmp_path / name, recipe, seed)
        assert ((tmp_path / name).read_bytes() == (folder / "00000.npz").read_bytes()) == same


def test_generation_resumes_with_the_missing_shards(folder, recipe):
    assert shards.claim(folder, recipe, 1, 7000) == [folder / "00001.npz", folder / "00002.npz"]


def test_a_folder_keeps_its_settings(folder, recipe):
    for other, seed, cause in [
        (recipe, 2, "seed 1, not 2"),
        (selfplay.recipe("stockfish", 4, 3000), 1, "depth 3, not 4"),
        (selfplay.recipe("sh", 3, 3000), 1, "engine"),
    ]:
        with pytest.raises(InputError, match=cause):
            shards.claim(folder, other, seed, 7000)
    with pytest.raises(InputError, match="game chess, not go"):
        shards.stored(folder, "go")


def test_a_folder_of_the_earlier_format_is_refused_and_left_alone(recipe, tmp_path):
    np.save(tmp_path / "00000.npy", np.zeros(3))
    for use in samples.load, lambda folder: shards.claim(folder, recipe, 1, 1):
        with pytest.raises(InputError, match=r"0\.2\.0"):
            use(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["00000.npy"]


def test_a_damaged_shard_is_named(folder, recipe, tmp_path):
    (path,) = shards.claim(tmp_path, recipe, 1, 1)
    path.write_bytes((folder / "00000.npz").read_bytes()[:-99])
    with pytest.raises(InputError, match=r"00000\.npz is damaged"):
        samples.load(tmp_path)


def test_an_engine_that_exits_leaves_no_shard(tmp_path):
    with pytest.raises(RunError, match="exited"):
        shards.write_shard(tmp_path / "00000.npz", selfplay.recipe("true", 1), 1)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("options", [["--game", "go"], ["--network", "b6c96.bin.gz"]])
def test_only_go_takes_a_network(options, tmp_path):
    done = run("selfplay", tmp_path, *options)
    assert done.returncode and "Go needs --network" in done.stderr
