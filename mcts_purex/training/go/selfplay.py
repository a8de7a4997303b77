"""Go training data: games drawn from the teacher's policy, with all that it says of each position.
There is one evaluation a position, and no search."""

import random
from functools import partial
from pathlib import Path

import numpy as np
import torch

from mcts_purex.compiled.struct import Array
from mcts_purex.games.go.board import MAX_SIZE
from mcts_purex.games.go.notation import Record
from mcts_purex.protocols.gtp import handicap
from mcts_purex.training.descent import DEVICE
from mcts_purex.training.go import labels
from mcts_purex.training.go.lockstep import Lockstep
from mcts_purex.training.go.teacher import Opinion, Teacher, inputs
from mcts_purex.training.shards import Recipe, digest

SHARD_POSITIONS = 500_000 if DEVICE.type == "cuda" else 20_000
SHARES = {9: 0.67, 13: 0.12, 19: 0.12, 7: 0.025, 5: 0.015}  # the rest is of one other size
MOST_GAMES = 4096  # at once
HANDICAP_RATE, CLOSE_RATE = 0.1, 0.6  # of games
PASS_RATE, BLUNDER_RATE, DOUBTFUL_RATE = 0.004, 0.015, 0.06  # of moves


def deal(size: int, rng: np.random.Generator) -> Record:
    if size >= 7 and rng.random() < HANDICAP_RATE:
        stones = handicap.free(int(rng.integers(2, size // 2 + 1)), size)
        return Record(size, 0.5, (stones, []), turn=1)
    usual, spread = [(7.5, 0), (7.5, 0), (7, 1), (7, 2), (5, size)][rng.integers(5)]
    return Record(size, round(2 * rng.normal(usual, spread)) / 2)


def choose(logits: torch.Tensor, temperatures: Array, rng: np.random.Generator) -> Array:
    """Mostly by the policy, but a tree search also meets bad moves and early passes."""
    luck = rng.random(len(temperatures))
    heat = np.select([luck < BLUNDER_RATE, luck < DOUBTFUL_RATE], [1000, 2], temperatures)
    weights = (logits / torch.from_numpy(heat[:, None]).to(DEVICE)).softmax(1).cumsum(1)
    drawn = torch.from_numpy(rng.uniform(1e-9, 1 - 1e-9, (len(heat), 1))).to(DEVICE)
    moves = (weights < drawn).sum(1).cpu().numpy()
    return np.where(luck > 1 - PASS_RATE, logits.shape[1] - 1, moves)


def consult(teacher: Teacher, games: Lockstep) -> Opinion:
    """Illegal moves get a logit of minus infinity."""
    arrays = games.planes, games.scalars, games.moves, games.legal
    *seen, legal = (torch.from_numpy(array).to(DEVICE) for array in arrays)
    opinion = teacher(*inputs(*seen))
    return opinion._replace(logits=opinion.logits.masked_fill(~legal, -torch.inf))


def play(teacher: Teacher, size: int, positions: int, rng: np.random.Generator) -> dict[str, Array]:
    """At least so many labelled positions. A game that ends makes way for another."""
    count = min(max(positions // (5 * size**2 // 2), 1), MOST_GAMES)  # two games' worth each
    games, ended, rows = Lockstep(size, count), np.arange(count), []
    temperatures, kept_close = np.zeros(count), np.zeros(count, bool)
    for _ in range(-(-positions // count)):
        for game in ended.tolist():
            games.begin(game, deal(size, rng).goban())
            temperatures[game], kept_close[game] = rng.uniform(0.4, 1), rng.random() < CLOSE_RATE
        games.advance()
        opinion = consult(teacher, games)
        rows.append(row := labels.pack(games.planes[:, 0], games.scalars, opinion))
        # Games without search are soon decided, and then their values teach little.
        value, lead, _ = row["outcome"].T.astype(float)
        moved = kept_close & (abs(value - 0.5) > 0.4) & (rng.random(count) < 0.3)
        fair = games.komi - np.where(games.white, lead, -lead) + rng.normal(0, 1.5, count)
        games.komi[moved] = np.round(2 * fair[moved].clip(-(size**2), size**2)) / 2
        heat = np.where(games.plies < size, 1.3, temperatures)
        ended = games.choose(choose(opinion.logits, heat, rng))
    return {f"{field}_{size}": np.concatenate([row[field] for row in rows]) for field in rows[0]}


def play_shard(network: Path, positions: int, rng: random.Random) -> dict[str, Array]:
    torch.set_num_threads(1)  # each worker has a core
    teacher, generator = Teacher(network), np.random.default_rng(rng.getrandbits(64))
    other = rng.choice([size for size in range(2, MAX_SIZE) if size not in SHARES])
    arrays: dict[str, Array] = {}
    for size, share in {**SHARES, other: 1 - sum(SHARES.values())}.items():
        arrays |= play(teacher, size, max(round(share * positions), 1), generator)
    return arrays


def recipe(network: Path, positions: int = SHARD_POSITIONS) -> Recipe:
    settings = {"game": "go", "network": digest(network), "labels": labels.FORMAT}
    Teacher(network)  # so that a wrong file is refused before the folder is made
    return Recipe(settings, positions, partial(play_shard, network.absolute(), positions))
