import re

import pytest
from controller import WALLS, Controller, stones
from support import run

from mcts_purex.protocols.gtp.timekeeping import Timer


@pytest.fixture
def ask():
    return Controller()


def test_framing_over_a_real_pipe():
    done = run(
        "gtp",
        "--budget",
        "20",
        "--rules=aga",
        "--name=Our bot",
        "--ponder",
        input="# hello\r\n\r\n7\tprotocol_version # two\r\n8 fly\nknown_command undo\n"
        "name\nlz-genmove_analyze allow b C3 1\n9 quit\nname\n",
    )
    assert re.sub("info move C3 .*\n", "", done.stdout) == (
        "=7 2\n\n?8 unknown command\n\n= true\n\n= Our bot\n\n=\nplay C3\n\n=9 \n\n"
    )


@pytest.mark.parametrize(
    "line",
    [
        "play b E5",
        "play b",
        "play x A1",
        "play b Z9",
        "play b A10",
        "play b I1",
        "boardsize 20",
        "boardsize x",
        "komi nan",
        "genmove",
        "fixed_handicap 2",
        "loadsgf none.sgf",
        "time_settings 1 2",
        "final_status_list odd",
        "lz-analyze soon",
        "lz-analyze ownership true",
        "lz-analyze avoid b A1",
        "lz-analyze avoid b A1 0",
        "lz-genmove_analyze allow b A1:pass 1",
        "kata-genmove_analyze allow b A1,Z9 1",
        "kata-analyze ownership maybe",
        "kgs-time_settings hourglass 10",
        "kgs-time_settings byoyomi 10 5",
        "kgs-time_settings absolute -1",
        "kgs-rules ing",
        "kata-set-rules",
        "kata-set-rules {",
        'kata-set-rules {"scoring":"TERRITORY","hasButton":true}',
        "kata-set-rule tax ALL",
        "kata-set-rule colour red",
        "obey",
    ],
)
def test_bad_input_changes_nothing(ask, line):
    before = ask("play w E5", "showboard"), ask("kata-get-rules")
    assert ask(line).startswith("? ")
    assert (ask("showboard"), ask("kata-get-rules")) == before


def test_any_order_ko_and_undo(ask):
    before = ask(
        "boardsize 5",
        *(f"play b {v}" for v in ("a2", "b1", "b3")),
        *(f"play w {v}" for v in ("c1", "c3", "d2", "b2")),
        "showboard",
    )
    assert ask("play b c2") == "= "
    assert ask("play w b2") == ask("play w a1") == "? illegal move"
    assert ask("undo", "showboard") == before
    assert ask("clear_board", "undo") == "? cannot undo"


def test_handicap(ask):
    assert ask("boardsize 19", "fixed_handicap 7") == "= D4 Q16 D16 Q4 D10 Q10 K10"
    assert len(set(ask("boardsize 9", "place_free_handicap 12").split())) == 13
    assert ask("clear_board", "set_free_handicap A1 A1") == "? bad vertex list"
    assert ask("boardsize 6", "fixed_handicap 2") == "? invalid number of stones"


def test_loadsgf(ask, tmp_path):
    (path := tmp_path / "a game.sgf").write_text("(;SZ[5]KM[3]AB[aa];W[cc];B[bb])")
    assert [ask(f"loadsgf {path} {upto}", "showboard").count("X") for upto in ("2", "")] == [1, 2]


def test_scoring_removes_dead_stones(ask):
    assert ask(*WALLS, "play w A1", "final_status_list dead") == "= A1"
    assert ask("final_score") == "= B+6.5"


@pytest.mark.parametrize(
    ("picture", "dead", "seki", "score"),
    [
        (  # a seki of few stones, which playouts throw away
            ".....OX.O .....OX.O ....OOXOO ....OXOOX OOOOOXXXX "
            "OXXXXX... XX....... ......... .........",
            "",
            "G6 G7 G8 G9 H6 H7 J7 J8 J9",
            "B+1.5",
        ),
        (  # an eye each, and a liberty shared
            ".X.O.OX.. XXXOOOX.. OOOXXXX.. ..OX..... ..OX..... "
            "..OX..... ..OX..... ..OX..... ..OX.....",
            "",
            "A8 B8 B9 C8 D8 D9 E8 F8 F9",
            "B+18.5",
        ),
        (  # three points in a row, with the middle one taken
            ".X.OX.... OOOOX.... XXXXX.... ......... XXXXXXXXX "
            "OOOOOOOOO ......... ......... .........",
            "A8 B8 C8 D8 D9",
            "",
            "B+1.5",
        ),
        (  # a bulky five, which only one of two sacrifices kills
            "XX.OX.... X.OOX.... OOOXX.... XXXX..... XXXXXXXXX "
            "OOOOOOOOO ......... OOOOOOOOO .........",
            "A7 B7 C7 C8 D8 D9",
            "",
            "B+1.5",
        ),
        (  # a large group whose one eye is a dead shape, and a neutral point
            "XXOO.O.O. XOOOOOO.O XXXXXXOOX OOXX.OOXX .OOXXOXXX "
            "XOXXXOX.X .OOXOOXX. OOXXOX.X. OXXXXXXXX",
            "A1 A2 A6 B2 B3 B4 B5 B6 C3 C5",
            "",
            "B+23.5",
        ),
    ],
)
def test_seki_and_dead_shapes(ask, picture, dead, seki, score):
    ask("komi 7.5", *stones(picture))
    assert sorted(ask("final_status_list dead").split()[1:]) == dead.split()
    assert sorted(ask("final_status_list seki").split()[1:]) == seki.split()
    assert not set(ask("final_status_list alive").split()) & {*dead.split(), *seki.split()}
    assert ask("final_score") == f"= {score}"


def test_a_neutral_point_is_filled_in_turn_until_both_have_passed(ask):
    ask("komi 0", *stones("..XO... ..XO... ..XO... ..X.O.. ..XXO.. ...XO.. ...XO.."))
    turns = ("w pass", "b pass", "b A1")
    assert [ask(f"play {turn}", "final_score") for turn in turns] == ["= B+1", "= 0", "= W+1"]


def test_ground_that_is_left_open_counts_for_its_likely_owner(ask):
    """Two white stones on the first line make all of Black's side reach both colours."""
    picture = "..XOOO.O. .XXXO.O.O ....XOOOX ....XXXXX ......... .....X... ..X...... ......... "
    ask("komi 7.5", *stones(picture + "...OO...."), "play b pass", "play w pass")
    assert ask("final_score").startswith("= B+")


def test_black_fills_first_in_a_diagram(ask, tmp_path):
    (path := tmp_path / "a.sgf").write_text("(;SZ[7]KM[0]PL[W]AB[ca:ce][de:dg]AW[da:dc][ed:eg])")
    assert ask(f"loadsgf {path}", "final_score") == "= B+1"


def test_passes_when_that_wins_and_resigns_when_all_is_lost(ask):
    assert ask(*WALLS, "play w pass", "genmove b") == "= pass"
    assert ask(*WALLS, "komi 100", "genmove b") == "= resign"
    assert re.fullmatch(r"= [A-G]\d", ask(*WALLS, "play w A1", "play w pass", "genmove b"))


def test_the_clock_runs_from_main_time_into_overtime():
    timer = Timer(10, period=30, period_stones=2)
    timer.spend(12)
    assert (timer.left, timer.stones) == (28, 1)
    timer.spend(5)
    assert (timer.clock(50).remaining, timer.clock(50).moves) == (30, 2)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["kgs-time_settings absolute 60", "kgs-time_settings none"], None),
        (["time_settings 60 5 0"], None),
        (["kgs-time_settings absolute 60"], (60, 0, 48)),
        (["kgs-time_settings byoyomi 60 10 0"], (60, 0, 48)),
        (["kgs-time_settings canadian 0 60 20"], (60, 0, 20)),
        (["kgs-time_settings canadian 9 60 20", "time_left b 30 5"], (30, 0, 5)),
        (["kgs-time_settings byoyomi 60 10 5"], (70, 10, 48)),
        (["kgs-time_settings byoyomi 60 10 5", "time_left b 0 0"], (10, 0, 1)),
        (["kgs-time_settings byoyomi 60 10 5", "time_left b 8 3"], (8, 0, 1)),
        (["kgs-time_settings byoyomi 60 10 5", "time_left b 30 3"], (10, 0, 1)),
        (["kgs-time_settings byoyomi 60 10 5", "time_left b 8 3", "clear_board"], (70, 10, 48)),
        (["kata-time_settings fischer 60 2.5", "time_left b 20.5 0"], (20.5, 2.5, 48)),
    ],
)
def test_time_systems(ask, lines, expected):
    assert ask(*lines) == "= "
    clock = (timer := ask.commands.timers[0]) and timer.clock(81)
    assert (clock and (clock.remaining, clock.increment, clock.moves)) == expected


@pytest.mark.parametrize(
    ("system", "arguments", "left"),
    [("byoyomi", "10 5 3", [6, 2, 5, 5]), ("fischer", "10 3", [9, 8, 7, 6])],
)
def test_the_clock_runs_without_being_told(system, arguments, left):
    timer = Timer.parse(system, arguments.split())
    assert [timer.spend(4) or timer.left for _ in left] == left
