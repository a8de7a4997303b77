import re
import time

import numpy as np
import pytest
from controller import WALLS, Controller

from mcts_purex.protocols.gtp import serve
from mcts_purex.protocols.gtp.request import Request


@pytest.fixture
def ask():
    return Controller(budget=300, resign=False)


def infos(reply):
    """The key-value pairs of each move in the last report."""
    parts = reply.splitlines()[-2].split("info ")[1:]
    pairs = (part.partition(" pv ")[0].split() for part in parts)
    return [dict(zip(words[::2], words[1::2], strict=True)) for words in pairs]


def numbers(reply, key):
    found = re.search(rf" {key}((?: -?\d\.\d+)+)", reply.splitlines()[-2])
    return np.array(found[1].split(), float).reshape(7, 7)


@pytest.mark.parametrize(
    ("command", "values"),
    [
        ("lz-analyze w interval 1", r"winrate \d+ prior \d+ lcb \d+"),
        ("kata-analyze 1 W pvVisits true", r"utility \S+ winrate [01]\.\d+ .*? utilityLcb \S+"),
    ],
)
def test_analysis_reports_until_the_next_command(ask, command, values):
    said = []

    def lines():
        yield f"3 {command}"
        while len(said) < 3 and ask.commands.engine.thread.is_alive():
            time.sleep(0.01)
        yield "name"

    serve(ask.commands, lines(), said.append)
    assert said[0] == "=3\n" and said[-2:] == ["\n", "= mcts-purex\n\n"]
    assert re.match(rf"info move (\w+) visits \d+ {values} order 0 pv \1", said[1])


@pytest.mark.parametrize("dialect", ["lz", "kata"])
def test_genmove_analyze_plays_what_genmove_does(ask, dialect):
    move = ask("genmove w")[2:]
    other = Controller(budget=300)
    reply = other(f"5 {dialect}-genmove_analyze w 1")
    assert reply.startswith("=5\ninfo ") and reply.endswith(f"\nplay {move}")
    assert infos(reply)[0]["move"] == move and other("showboard") == ask("showboard")
    assert sum(int(info["visits"]) for info in infos(reply)) == 300


@pytest.mark.parametrize(
    ("options", "moves"),
    [
        ("allow b a1,C3 1", "A1 C3"),
        ("allow b B2:A1 5 avoid b A2 1", "A1 B1 B2"),
        ("avoid black A1:C2,pass 1 avoid w A3 2", "A3 B3 C3"),
        ("allow b A1 1 allow w B2 1 w", "B2"),
        ("avoid b A1:C3,pass,resign 1", "pass"),
    ],
)
def test_avoid_and_allow_hold_for_one_search(ask, options, moves):
    reply = ask("boardsize 3", f"lz-genmove_analyze {options} minmoves 99")
    assert sorted(info["move"] for info in infos(reply)) == moves.split()
    assert reply.split()[-1] in moves
    assert len(infos(ask("undo", "lz-genmove_analyze b minmoves 99"))) == 10


@pytest.mark.parametrize("evaluator", ["network", "mogo"])
@pytest.mark.parametrize("depth", [2, 4, 999])
def test_avoid_and_allow_bind_both_colours_as_deep_as_they_say(evaluator, depth):
    ask = Controller(budget=1500, evaluator=evaluator, resign=False)
    ask("genmove b", "genmove w")  # so that there is a tree to reuse
    reply = ask(f"lz-genmove_analyze allow b A1:J2 {depth} avoid w A1:J7,pass {depth}")
    lines = [part.split(" pv ")[1].split() for part in reply.splitlines()[-2].split("info ")[1:]]
    rows = [[move[1] for move in line] for line in lines]
    assert all({*line[:depth:2]} <= {*"12"} and {*line[1:depth:2]} <= {*"89"} for line in rows)
    assert depth > 4 or any({*line[depth:]} & {*"34567"} for line in rows)


def test_resigning_can_be_avoided():
    ask = Controller()
    assert ask(*WALLS, "komi 100", "lz-genmove_analyze b").endswith("play resign")
    assert not ask("lz-genmove_analyze b avoid b resign 1").endswith("play resign")


def test_minmoves_and_maxmoves():
    ask = Controller(budget=3)
    counts = [len(infos(ask(f"kata-genmove_analyze {option}"))) for option in ("", "minmoves 20")]
    assert counts[0] <= 4 and counts[1] == 20
    assert len(infos(ask("kata-genmove_analyze minmoves 20 maxmoves 2"))) == 2


@pytest.mark.parametrize(("colour", "sign"), [("b", 1), ("w", -1)])
def test_score_and_ownership_are_the_movers(ask, colour, sign):
    """Black has the four top rows, with a dead stone in them, and leads by 7 less the komi."""
    walls = (f"play {c} {x}{y}" for x in "ABCDEFG" for c, y in ("b4", "w3"))
    options = "rootInfo true ownership true ownershipStdev true movesOwnership true"
    ask("boardsize 7", "komi -20", *walls, "play w A7")
    reply = ask(f"kata-genmove_analyze {colour} {options}")
    for key in ("ownership", "movesOwnership"):
        ownership = sign * numbers(reply, key)
        assert ownership[:4].min() > 0.5 and ownership[4:].max() < -0.5
    assert numbers(reply, "ownershipStdev").mean() < 0.5
    root = re.search(r"rootInfo visits 300 .*?winrate (\S+) .*?scoreLead (\S+)", reply)
    assert (float(root[1]) > 0.5) == (colour == "b")
    for lead in (root[2], infos(reply)[0]["scoreLead"]):
        assert sign * float(lead) == pytest.approx(27, abs=5)


@pytest.mark.parametrize(("dialect", "whole"), [("lz", 10_000), ("kata", 1)])
def test_the_win_rate_leaves_out_the_reward_for_points(ask, dialect, whole):
    best = infos(ask(*WALLS, "komi -5", f"{dialect}-genmove_analyze b"))[0]
    assert float(best["winrate"]) > 0.98 * whole and float(best.get("utility", 0)) < 0.95


def test_each_move_has_its_own_score():
    """Black's wall has a gap at D4."""
    ask = Controller(budget=100, strategy="uniform/eba", resign=False)
    ask(*(line for line in WALLS if line != "play b D4"), "komi 6.5")
    moves = infos(ask("kata-genmove_analyze b allow b D4,pass 1"))
    leads = {info["move"]: float(info["scoreLead"]) for info in moves}
    assert leads["D4"] > leads["pass"] + 1


def test_pondering_lasts_while_a_reply_is_awaited():
    ask = Controller(budget=20, ponder=True)
    engine, pondering = ask.commands.engine, []

    def lines():
        for line in ("boardsize 5", "genmove b", "time_left b 100 0", ""):
            yield line
            pondering.append(bool(engine.thread))
        while engine.session.searcher.root.t < 2000 and engine.thread.is_alive():
            time.sleep(0.01)
        yield "stop"
        pondering.append(bool(engine.thread))
        yield f"play w {engine.session.searcher.best().move}"

    serve(ask.commands, lines(), lambda text: None)
    assert pondering == [False, True, True, True, False]
    engine.begin(ask.commands.history, Request(0))
    assert engine.session.searcher.root.visits.sum() > 100


@pytest.mark.parametrize("ending", ["play w pass", "undo", "kgs-game_over", "clear_board"])
def test_pondering_ends_with_the_wait(ending):
    ask = Controller(budget=20, ponder=True)
    seen = []

    def lines():
        for line in ("genmove b", ending):
            yield line
            seen.append(bool(ask.commands.engine.thread))

    serve(ask.commands, lines(), lambda text: None)
    assert seen == [True, False]
