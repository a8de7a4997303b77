"""Commands that make the chess networks."""

from pathlib import Path
from typing import Any

import click

from mcts_purex.cli import common


@click.command()
@click.argument("folder", type=Path)
@click.option("--positions", type=click.IntRange(1, 10**9), default=16_600_000, show_default=True)
@click.option(
    "--engine", default="stockfish", show_default=True, help="Plays and labels the games."
)
@click.option("--depth", type=click.IntRange(1, 30), default=5, show_default=True)
@click.option("--seed", default=1)
@common.workers
def selfplay(workers: int | None, **settings: Any) -> None:
    """Write labelled training games to FOLDER, resuming if it has some."""
    from mcts_purex.machine import cores
    from mcts_purex.training.pipeline import generate

    with common.display() as shown:
        generate(workers=workers or cores(), progress=shown.progress, **settings)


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
