"""Plain text: a review a line, or a review a file."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median

import polars as pl

from plaudit.reading.limits import BATCH_BYTES
from plaudit.reading.streams import byte_blocks, encoding_of, lines_of, text_blocks
from plaudit.reading.table import FILE, ROW, Chunks, Table, numbered

_LABEL = re.compile(r"(?i)pos(?:itive)?|neg(?:ative)?|neutral|good|bad|[1-5][ _-]?stars?")


def _label(path: Path | None) -> str | None:
    """Give the name of a file's folder if it is a verdict, as in research corpora."""
    folder = path.absolute().parent.name if path else ""
    return folder if _LABEL.fullmatch(folder) else None


def text_table(name: str, path: Path | None, blocks: Callable[[], Iterable[str]]) -> Table:
    """Read a review from each line."""
    label = [pl.lit(_label(path)).alias("label")] if _label(path) else []

    def frames() -> Chunks:
        for block in blocks():
            lines = pl.Series("text", lines_of(block), pl.String).str.strip_chars_end("\r\n")
            yield lines.to_frame().with_columns(label)

    return Table(name, path, "text", lambda _: numbered(frames()))


def are_documents(paths: Sequence[Path], *, named: bool) -> bool:
    """Say whether each text file is one review: there are several, and they are short."""
    labelled = any(map(_label, paths))
    if len(paths) < 2 or (named and not labelled):
        return False
    openings = [next(byte_blocks(path, 200_000), b"") for path in paths[:: len(paths) // 50 + 1]]
    lines = median(sum(bool(line.strip()) for line in text.splitlines()) for text in openings)
    return lines <= (100 if labelled else 20 if len(paths) >= 30 else 4)


def documents_table(files: Sequence[tuple[str, Path]]) -> Table:
    """Read a review from each file, with its folder's name as the label where that is one."""
    labelled = any(_label(path) for _, path in files)

    def chunks(_: object) -> Chunks:
        rows, size = [], 0
        for index, (name, path) in enumerate(files, 1):
            text = "".join(text_blocks(byte_blocks(path), encoding_of(byte_blocks(path))))
            rows.append((name, text, _label(path), name, 1))
            size += len(text)
            if size > BATCH_BYTES or index == len(files):
                schema = dict.fromkeys(["file", "text", "label", FILE], pl.String) | {ROW: pl.Int64}
                frame = pl.DataFrame(rows, schema, orient="row")
                yield frame if labelled else frame.drop("label")
                rows, size = [], 0

    note = f"Read each of {len(files):,} text files as one review."
    return Table(f"{len(files):,} text files", None, "documents", chunks, notes=[note])
