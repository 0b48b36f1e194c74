"""The command line. Each command parses, calls one function and prints; it imports its work only when it runs."""

import gc
import io
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ourworld.cli import articles, coder, column, job, references, review, samples, site, tables
from ourworld.cli.output import say, show_messages
from ourworld.studies import study_commands
from ourworld.support.errors import OurworldError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except OurworldError as error:
            say(str(error))
            raise typer.Exit(1) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            say(f"{error.filename or 'ourworld'}: {error.strerror or error}. What was finished is kept.")
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            say("Stopped. What was finished is kept; run the command again to go on.")
            raise typer.Exit(130) from None


app = typer.Typer(
    cls=_Commands,
    help="Audit the people that text-to-image models draw, week by week.",
    rich_markup_mode=None,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("ourworld"))
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    show_messages()


for _commands in (column, job, samples, tables, coder, references, site, articles, review):
    app.add_typer(_commands.app)
app.add_typer(study_commands())


def main() -> None:
    # A redirected stream on Windows is otherwise in a code page that cannot hold every prompt.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Treated as Ctrl-C, so that a job which is told to stop keeps what it has finished.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Years of samples are millions of objects, which the collector would otherwise search again and again.
    gc.set_threshold(50_000)
    app(prog_name="ourworld")
