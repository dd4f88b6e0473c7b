"""CSV and TSV, as spreadsheets and scripts write them."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from plaudit.reading.grids import HEAD_ROWS, Header, find_header, known_names
from plaudit.reading.limits import MAX_LINE_CHARS, MAX_REVIEW_BYTES
from plaudit.reading.names import meaning
from plaudit.reading.streams import lines_of
from plaudit.reading.table import BROKEN, ROW, Chunks, Table, nulled, numbered, unnamed

_DELIMITERS = [",", ";", "\t", "|"]
_EMPTY_LINE = "\0empty"


@dataclass(frozen=True)
class Dialect:
    """The separator, and whether a space follows each."""

    delimiter: str
    padded: bool = False

    def split(self, text: str, *, final: bool = True) -> tuple[list[list[str]], str]:
        """Give the whole rows in a text, and the rest if it stops inside quotes."""
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_CHARS))
        lines = lines_of(text)
        rows: list[list[str]] = []
        done = 0
        while (start := done) < len(lines):
            rest = map(lines.__getitem__, range(start, len(lines)))
            reader = csv.reader(
                rest, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True
            )
            try:
                for row in reader:
                    rows.append(row)
                    done = start + reader.line_num
            except csv.Error as error:
                if not final and "end of data" in str(error):
                    open_ended = "".join(lines[done:])
                    if len(open_ended) <= 2 * MAX_REVIEW_BYTES:
                        return rows, open_ended
                # A stray quote costs at most its own line, instead of swallowing those below.
                rows.append(self._loosely(lines[done].rstrip("\r\n")))
                done += 1
        return rows, ""

    def _loosely(self, line: str) -> list[str]:
        """Split a line whose quotes are not doubled: only those around a whole cell count."""
        mark = re.escape(self.delimiter)
        cell = rf'{mark}(?: *"(.*?)(?<!\\)" *(?={mark}|$)|([^{mark}]*))'
        cells = re.findall(cell, self.delimiter + line)
        return [re.sub(r'["\\]"', '"', quoted) or bare for quoted, bare in cells]


def sniff(head: str, expected: Sequence[str]) -> tuple[Dialect, Header]:
    """Find the separator and the header from a file's opening."""
    lines = lines_of(head[:200_000])
    if declared := re.match(r'"?sep=(.)"?[\r\n]', head):
        dialect, lines = Dialect(declared[1]), ["\n", *lines[1:]]
    else:
        dialect = Dialect(_delimiter([line[:2000] for line in lines[:40]], expected))
    opening = "".join(lines[: 10 * HEAD_ROWS])
    rows = replace(dialect, padded=True).split(opening)[0][:HEAD_ROWS]
    header = find_header(rows, expected)
    header.rows = max(header.rows, bool(declared))
    first = dialect.split(opening)[0][header.index or 0][1:] if rows else []
    if len(header.names) > 1 and first and all(cell.startswith(" ") for cell in first):
        return replace(dialect, padded=True), header
    return dialect, header


def _delimiter(lines: list[str], expected: Sequence[str]) -> str:
    """Take the separator that parts known column names; reviews' own punctuation can mislead."""
    for opening, least in ((lines[:10], 2), (lines[:1], 1)):
        bare = [line.replace('"', "") for line in opening]
        names = {d: max(known_names(line.split(d), expected) for line in bare) for d in _DELIMITERS}
        best, second = sorted(names, key=names.__getitem__, reverse=True)[:2]
        if names[best] >= least and names[best] > names[second]:
            return best
    from clevercsv import Detector

    sample = "".join(lines).replace("\0", "")
    found = Detector().detect(sample, delimiters=_DELIMITERS) if sample.strip() else None
    return found.delimiter if found and found.delimiter else ","


def is_table(head: str, dialect: Dialect, header: Header, expected: Sequence[str]) -> bool:
    """Tell a table from lines of plain text, where no file extension does."""
    names = [meaning(name) for name in header.names]
    if header.index is not None and (len(names) > 1 or header.index == 0):
        plain = [n for n in names if n.has("text review rating date") and n.known]
        given = known_names(header.names, expected) > known_names(header.names)
        if given or (plain and known_names(header.names) >= len(names) / 2):
            return True
    rows = [
        row for row in dialect.split(head[:200_000], final=False)[0][header.rows : HEAD_ROWS] if row
    ]
    if len(rows) < 2 or len(names) < 2 or any(len(row) != len(names) for row in rows):
        return False
    return dialect.delimiter == "\t" or any(
        all(cell.strip().isdigit() for cell in cells) for cells in zip(*rows, strict=True)
    )


def csv_table(
    name: str,
    path: Path | None,
    blocks: Callable[[], Iterable[str]],
    dialect: Dialect,
    header: Header,
) -> Table:
    """Read delimited text as a table of strings."""

    def chunks(_: object) -> Chunks:
        for chunk in numbered(_frames(blocks(), dialect, header.names)):
            yield chunk.filter((pl.col(ROW) > header.rows) & ~pl.col(_EMPTY_LINE)).drop(_EMPTY_LINE)

    format = "tsv" if dialect.delimiter == "\t" else "csv"
    return Table(name, path, format, chunks, header.labels, list(header.notes))


def _frames(blocks: Iterable[str], dialect: Dialect, names: list[str]) -> Chunks:
    rest = ""
    for block in chain(blocks, [""]):
        text = rest + block
        cut = _outside_quotes(text)
        frame = _regular(text[:cut], dialect, names)
        rows, rest = dialect.split(text if frame is None else text[cut:], final=not block)
        frames = [] if frame is None else [frame]
        if rows or not frames:
            frames.append(_irregular(rows, dialect, names))
        yield pl.concat(frames)


def _outside_quotes(text: str) -> int:
    """Find the last line end with an even number of quotes before it, as a block may cut a cell."""
    end, quotes = len(text), text.count('"')
    while quotes % 2:
        start = text.rfind("\n", 0, text.rfind('"', 0, end)) + 1
        end, quotes = start, quotes - text.count('"', start, end)
    return end


def _stray_quotes(data: bytes, delimiter: str) -> bool:
    """Whether a closing quote is followed by more of its cell: polars would drop it silently."""
    codes = np.frombuffer(data, np.uint8)
    closing = np.flatnonzero(codes == ord('"'))[1::2]
    following = codes.take(closing + 1, mode="clip")
    return not np.isin(following, list(f'"\r\n{delimiter}'.encode())).all()


def _regular(text: str, dialect: Dialect, names: list[str]) -> pl.DataFrame | None:
    """Parse well-formed text with polars, several times faster; give None for anything else."""
    data = text.encode()
    lone_returns = b"\r" in data and data.count(b"\r") != data.count(b"\r\n")
    if dialect.padded or lone_returns or not text or not dialect.delimiter.isascii():
        return None
    try:
        frame = pl.read_csv(
            f"{dialect.delimiter * (len(names) - 1)}\n".encode() + data,
            separator=dialect.delimiter,
            has_header=False,
            schema=dict.fromkeys(names, pl.String),
        )[1:]
    except pl.exceptions.PolarsError:
        return None
    # `Dialect.split` keeps stray quotes, but would cut a cell of several lines apart at them.
    if _stray_quotes(data, dialect.delimiter) and frame.height >= data.count(b"\n"):
        return None
    if len(names) > 1 and frame[names[-1]].has_nulls():
        # polars fills short rows without a word, so count the separators.
        inside = sum(
            unnamed(cells).str.count_matches(dialect.delimiter, literal=True).sum()
            for cells in frame
        )
        if data.count(dialect.delimiter.encode()) != inside + (len(names) - 1) * frame.height:
            return None
    frame = pl.DataFrame([nulled(cells, cells == "") for cells in frame])
    return frame.with_columns(pl.lit(False).alias(BROKEN), pl.lit(False).alias(_EMPTY_LINE))


def _irregular(rows: list[list[str]], dialect: Dialect, names: list[str]) -> pl.DataFrame:
    width = len(names)
    broken: list[bool | None] = [False] * len(rows)
    blank = [width > 1 and len(row) < 2 and not "".join(row).strip() for row in rows]
    for index, row in enumerate(rows):
        if len(row) < width:
            broken[index] = None if row else False
            row += [""] * (width - len(row))
        elif len(row) > width:
            # Surplus cells stay in the last column, so that nothing is lost.
            surplus = width == 1 or any(cell.strip() for cell in row[width:])
            broken[index] = surplus and width > 1
            row[width - 1 :] = [
                dialect.delimiter.join(row[width - 1 :]) if surplus else row[width - 1]
            ]
    cells = zip(*rows, strict=True) if rows else [()] * width
    columns = [
        pl.Series(values, dtype=pl.String).replace("", None).alias(name)
        for name, values in zip(names, cells, strict=True)
    ]
    return pl.DataFrame(
        [*columns, pl.Series(BROKEN, broken, pl.Boolean), pl.Series(_EMPTY_LINE, blank, pl.Boolean)]
    )
