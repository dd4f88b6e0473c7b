"""What commands print: results to stdout, progress to stderr, never a control character."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Blank out characters that a terminal would obey instead of showing."""
    return _CONTROLS.sub(" ", text)


def say(text: str = "") -> None:
    """Print a result."""
    print(printable(text))


def note(text: str) -> None:
    """Print a remark that is not part of the result."""
    print(printable(text), file=sys.stderr)


def print_json(value: Any) -> None:
    """Print a result as JSON, in ASCII so that control characters stay escaped."""
    print(json.dumps(value, indent=2, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows under a header, as plain text that Rich does not read as markup."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: object) -> Text:
        shown = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
        return Text(printable(shown))

    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(cell, row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Give a function that shows the current step, where stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Starting") as status:
        yield lambda step: status.update(Text(printable(step)))


def tolerate_any_encoding() -> None:
    """Show a character that the terminal's encoding lacks as "?" instead of failing."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
