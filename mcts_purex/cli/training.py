"""Commands that make training data and networks."""

from pathlib import Path
from typing import Any

import click

from mcts_purex.cli import common

POSITIONS = {"chess": 16_600_000, "go": 2_000_000}


@click.command()
@click.argument("folder", type=Path)
@click.option("--game", type=click.Choice(list(POSITIONS)), default="chess", show_default=True)
@click.option(
    "--positions",
    type=click.IntRange(1, 10**9),
    help=f"By default {POSITIONS['chess']:,} in chess and {POSITIONS['go']:,} in Go.",
)
@click.option("--engine", help="Chess: plays and labels the games; stockfish by default.")
@click.option("--depth", type=click.IntRange(1, 30), help="Chess: of its searches; 5 by default.")
@click.option("--network", type=Path, help="Go: the KataGo network that plays and labels them.")
@click.option("--seed", default=1)
@common.workers
def selfplay(
    game: str,
    positions: int | None,
    engine: str | None,
    depth: int | None,
    network: Path | None,
    workers: int | None,
    **settings: Any,
) -> None:
    """Write labelled training games to FOLDER, resuming if it has some."""
    from mcts_purex.machine import cores
    from mcts_purex.training import selfplay, shards

    if game == "chess" and not network:
        recipe = selfplay.recipe(engine or "stockfish", depth or 5)
    elif game == "go" and network and not (engine or depth):
        from mcts_purex.training.go import selfplay as go_selfplay

        recipe = go_selfplay.recipe(network)
    else:
        raise click.UsageError(
            "chess takes --engine and --depth; Go needs --network, and only that"
        )
    with common.display() as shown:
        shards.generate(
            recipe=recipe,
            positions=positions or POSITIONS[game],
            workers=workers or cores(),
            progress=shown.progress,
            **settings,
        )


@click.command()
@click.argument("folder", type=Path)
@click.option("--out", type=Path, required=True, help="A new .npz file.")
@click.option("--value-epochs", type=click.IntRange(1), default=12, show_default=True)
@click.option("--policy-epochs", type=click.IntRange(1), default=6, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0)
def train(**settings: Any) -> None:
    """Train, quantise and check both networks on the games in FOLDER."""
    from mcts_purex.training import pipeline

    with common.display() as shown:
        common.print_json([pipeline.train(progress=shown.progress, **settings)])
