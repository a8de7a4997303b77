"""The `mcts-purex` command. Each subcommand imports what it needs only when it runs."""

import gc
import io
import signal
import sys
from typing import Any

import click

from mcts_purex import __version__, plugins
from mcts_purex.cli import (
    engines,
    experiments,
    go_training,
    playing,
    searching,
    tournaments,
    training,
)
from mcts_purex.defaults import GC_THRESHOLD
from mcts_purex.errors import InputError, RunError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (InputError, RunError) as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(2 if isinstance(error, InputError) else 1)
        except BrokenPipeError:  # click ends quietly
            raise
        except (MemoryError, OSError) as error:
            click.echo(f"Error: {str(error) or 'out of memory'}", err=True)
            sys.exit(1)
        except KeyboardInterrupt:
            click.echo("Interrupted. A stored run resumes with the same command.", err=True)
            sys.exit(130)
        except (ArithmeticError, AssertionError, LookupError, ValueError) as error:
            if not (names := plugins.loaded()):
                raise
            # Compiled code leaves no traceback into the plug-in, so there is none worth showing.
            click.echo(f"Error: while running {', '.join(names)}: {error!r}", err=True)
            sys.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Monte-Carlo tree search whose root is a pure-exploration bandit."""
    gc.set_threshold(GC_THRESHOLD)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirected Windows console has no α or ∞
        sys.stdout.reconfigure(errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)


for _module in (playing, searching, experiments, tournaments, engines, training, go_training):
    for _command in vars(_module).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
