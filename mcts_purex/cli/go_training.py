"""The command that makes a Go network."""

from pathlib import Path
from typing import Any

import click

from mcts_purex.cli import common


@click.command()
@click.argument("folder", type=Path)
@click.option("--out", type=Path, required=True, help="A new .npz file.")
@click.option("--blocks", type=click.IntRange(2, 40), default=4, show_default=True)
@click.option("--width", type=int, default=32, show_default=True, help="Channels, in eights.")
@click.option("--steps", type=click.IntRange(1), default=18_000, show_default=True)
@click.option(
    "--batch",
    type=click.IntRange(1, 2**16),
    default=256,
    show_default=True,
    help="Positions of 9x9 in a step; other sizes get as many points.",
)
@click.option("--seed", type=click.IntRange(0, 2**63), default=0)
def train_go(**settings: Any) -> None:
    """Train a Go network on the positions that `selfplay --game go` wrote to FOLDER."""
    from mcts_purex.training.go import pipeline

    with common.display() as shown:
        losses = pipeline.train(progress=shown.progress, **settings)
    common.print_json([losses])
