"""Compares `final_score` and the dead stones with KataGo's, on games that GNU Go has finished.
Also counts the games in which we would pass at the end too, under Japanese rules.

    python benchmarks/go_scoring.py NETWORK.bin.gz games.jsonl --games 200

The games start from random moves. They are kept in the file with KataGo's verdicts, so a second
run only asks us. Needs `gnugo` and `katago`.
"""

import json
import os
import random
import time
from contextlib import closing
from pathlib import Path

import click

from mcts_purex.games.go import Go
from mcts_purex.games.go.notation import replay_commands
from mcts_purex.machine import find_program
from mcts_purex.protocols.gtp.commands import Commands
from mcts_purex.protocols.gtp.engine import GoEngine
from mcts_purex.protocols.pipe import Pipe

GNU_GO = "--mode gtp --level 1 --chinese-rules --positional-superko --never-resign --seed 1"
KATAGO = (
    "rules=chinese-kgs,maxVisits=100,numSearchThreads=1,numEigenThreadsPerModel=1,"
    "logAllGTPCommunication=false,logSearchInfo=false,defaultBoardSize={0},"
    "maxBoardXSizeForNNBuffer={0},maxBoardYSizeForNNBuffer={0},requireMaxBoardSize=true"
)
QUESTIONS = "final_score", "final_status_list dead"
RANDOM_MOVES, PASSING = 4, 1000  # simulations


def ask(pipe, *commands):
    """The last reply."""
    for command in commands:
        pipe.send(command)
        reply = " ".join(iter(pipe.replies(600).__next__, ""))
        assert reply.startswith("="), reply
    return reply[1:].strip()


def finish(gnugo, game, rng):
    text = f"size={game.size}"
    for _ in range(RANDOM_MOVES):
        text = game.extend(text, rng.choice(sorted(game.moves(game.parse(text)).keys() - {"pass"})))
    ask(gnugo, *replay_commands(game, text))
    names = []
    while names[-2:] != ["PASS", "PASS"]:
        names.append(ask(gnugo, f"genmove {'bw'[len(names) % 2]}"))
    return game.normalise(game.extend(text, *names))


def extend(path, network, game, seeds):
    command = [find_program("katago"), "gtp", "-model", network, "-config", os.devnull]
    with (
        closing(Pipe([*command, "-override-config", KATAGO.format(game.size)])) as katago,
        closing(Pipe([find_program("gnugo"), *GNU_GO.split()])) as gnugo,
        path.open("a") as file,
    ):
        for seed in seeds:
            ask(katago, *replay_commands(game, text := finish(gnugo, game, random.Random(seed))))
            print(json.dumps([text, *(ask(katago, q) for q in QUESTIONS)]), file=file, flush=True)


@click.command(help=__doc__)
@click.argument("network")
@click.argument("path", type=Path)
@click.option("--games", default=200)
@click.option("--size", default=9)
@click.option("--seed", default=0, help="Of the first game.")
def main(network, path, games, size, seed):
    game, known = Go(size), len(path.read_text().splitlines()) if path.exists() else 0
    if known < games:
        extend(path, network, game, range(seed + known, seed + games))
    commands, agreed, seconds = Commands(GoEngine(budget=PASSING, resign=False)), [], 0
    for text, score, dead in map(json.loads, path.read_text().splitlines()[:games]):
        for command in ["kgs-rules chinese", *replay_commands(game, text)]:
            commands.obey(command.split(), print)
        start = time.process_time()
        ours, our_dead = (commands.obey(question.split(), print) for question in QUESTIONS)
        seconds += time.process_time() - start
        disputed = sorted(set(dead.split()) ^ set(our_dead.split()))
        for command in ["undo", "kgs-rules japanese"]:
            commands.obey(command.split(), print)
        move = commands.obey(["genmove", "wb"[len(game.split(text)[1]) % 2]], print)
        agreed.append((ours[0] == score[0], ours == score, not disputed, move == "pass"))
        if not all(agreed[-1]):
            print(f"game {len(agreed)}: {ours}, KataGo {score}; plays {move}; disputed:", *disputed)
    winners, scores, stones, passes = map(sum, zip(*agreed, strict=True))
    print(f"of {games} games: winner {winners}, score {scores}, dead {stones}, pass {passes}")
    print(f"{seconds / games:.3f} CPU seconds a verdict")


if __name__ == "__main__":
    main()
