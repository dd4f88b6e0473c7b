"""`plaudit score`: add sentiment columns to every row of a file."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import plaudit
from plaudit.cli import options
from plaudit.cli.console import note, printable


def command(
    file: Annotated[str, Argument(metavar="FILE", help="A file of reviews; - for standard input.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .csv, .tsv, .parquet, .jsonl or .json file to write."),
    ] = None,
    sentences: Annotated[bool, Option("--sentences", help="Give a row for each sentence.")] = False,
    model: options.Model = None,
    text: options.Text = None,
    title: options.Title = None,
    json: options.Json = False,
) -> None:
    """Add sentiment columns to each row, in order.

    Without -o, prints CSV, or JSON Lines if the input is JSON or --json is given.

    Example: plaudit score reviews.csv -o scored.csv
    """
    from plaudit.pipeline.score_file import ScoredFile
    from plaudit.pipeline.writing import format_of

    output = None if str(output) == "-" else output
    if output and format_of(output) not in ("json", "jsonl") and json:
        raise plaudit.InputError("With -o, the extension sets the format. Leave --json out.")
    scored = ScoredFile(
        file,
        text=text,
        title=title,
        sentences=sentences,
        model=plaudit.load(model) if model else None,
        live=output is None,
    )
    if output:
        scored.save(output)
    elif not _print(scored.text("jsonl" if json or scored.is_json else "csv")):
        return
    for remark in scored.remarks():
        note(remark)


def _print(pieces: Iterable[str]) -> bool:
    """Print each piece as it is ready, and say whether anyone read to the end."""
    try:
        for piece in pieces:
            sys.stdout.buffer.write((printable(piece) if sys.stdout.isatty() else piece).encode())
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        with suppress(BrokenPipeError):  # or Python would flush it again at exit
            sys.stdout.close()
        return False
    return True
