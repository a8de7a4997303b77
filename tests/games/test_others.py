import random

import pytest
from support import EXAMPLES

from mcts_purex import InputError, analyse, load_plugins
from mcts_purex.games import load_game


def test_connect_four_agrees_with_a_naive_reference():
    rng, game, results = random.Random(0), load_game("connect4"), set()
    for _ in range(400):
        position, discs, won = game.start(), {}, False
        while columns := [] if won else [x for x in range(7) if (x, 5) not in discs]:
            assert list(game.moves(position).values()) == columns
            x, player = rng.choice(columns), len(discs) % 2
            y = sum(place[0] == x for place in discs)
            discs[x, y] = player
            game.rules.play(position, x)
            won = any(
                all(
                    discs.get((x + (k - start) * dx, y + (k - start) * dy)) == player
                    for k in range(4)
                )
                for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
                for start in range(4)
            )
        assert not game.moves(position)
        assert game.rules.result(position) == (0 if won else 0.5)
        results.add(won)
    assert results == {True, False}


def test_a_tree_has_the_shape_asked_for():
    game = load_game("tree:branching=3,depth=2")
    assert list(game.moves(game.parse("7 3"))) == ["1", "2", "3"]
    assert game.over("7 3 1")
    assert len({game.parse(f"{number} 1 1").lead for number in range(20)}) > 10


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("chest", "unknown game"), ("go:size=20", "size"), ("tree:width=2", "width")],
)
def test_bad_games(spec, cause):
    with pytest.raises(InputError, match=cause):
        load_game(spec)


def test_a_users_game_is_searched_and_an_edit_takes_effect(tmp_path):
    load_plugins([EXAMPLES / "nim.py"])
    assert analyse("1,2,4", game="nim", budget=5000)["move"] == "c1"
    (tmp_path / "nim.py").write_text(
        (EXAMPLES / "nim.py").read_text().replace("return 0.0", "return 1.0")
    )
    load_plugins([tmp_path / "nim.py"])
    assert analyse("0,0,4", game="nim", budget=5000)["move"] == "c3"
