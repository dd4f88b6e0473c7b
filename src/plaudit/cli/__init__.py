"""The command line: one module a command, each with a ``command`` function."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from plaudit import __version__
from plaudit.cli.console import printable, tolerate_any_encoding
from plaudit.errors import InputError

COMMANDS = ("analyze", "demo", "score", "explain", "train", "evaluate", "words", "topics")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"plaudit {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Turn a pile of customer reviews into what to fix first. Start with `plaudit demo`."""


def application(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    """Build the command line from the named commands."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_root)
    for name in names:
        app.command(name)(import_module(f"plaudit.cli.{name}").command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits 2 with one message and no traceback."""
    arguments = sys.argv[1:] if arguments is None else arguments
    tolerate_any_encoding()
    named = tuple(name for name in arguments[:1] if name in COMMANDS)
    try:
        application(named or COMMANDS)(arguments, prog_name="plaudit")
    except BrokenPipeError:
        # Python flushes stdout at exit, which would fail once more.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"plaudit: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)


def program() -> None:
    """Run as a process of its own, which imports much and makes little cyclic garbage."""
    gc.set_threshold(200_000)
    # plaudit's own threads fill the cores, and BLAS's would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        main()
    finally:
        gc.freeze()  # or the way out is spent collecting the libraries
