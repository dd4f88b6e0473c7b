"""Raw tables: a file's own columns, before any of them has a role."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from plaudit.errors import InputError

# Bookkeeping that readers add beside a file's own columns.
ROW = "\0row"  # from 1: the spreadsheet row, the line, or the position among records
FILE = "\0file"  # where one table spans many files
BROKEN = "\0broken"  # true if the row did not parse; null if it only lacked its last cells
RECORD = "\0record"  # a JSON record as it was written

Chunks = Iterator[pl.DataFrame]


class NoReviewsError(InputError):
    """A table without review text: fatal for a named file, not for one found in a folder."""


@dataclass
class Table:
    """One file, sheet or frame.

    ``chunks(columns)`` reads it from the start in bounded frames, leaving other columns out
    where that saves work. ``labels`` holds what a second header row says of each column.
    """

    name: str
    path: Path | None
    format: str
    chunks: Callable[[Sequence[str] | None], Chunks]
    labels: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    optional: bool = False

    def schema(self) -> pl.Schema:
        """Find columns and types that fit every chunk; in JSON any record may bring new ones."""
        shape = pl.DataFrame()
        for chunk in self.chunks(None):
            shape = stack([shape, chunk.clear()])
            if self.format not in ("json", "jsonl"):
                break
        return shape[:, own_columns(shape)].schema


def own_columns(raw: pl.DataFrame) -> list[str]:
    """Name the columns that came from the file."""
    return [name for name in raw.columns if name not in (ROW, FILE, BROKEN, RECORD)]


def numbered(frames: Iterable[pl.DataFrame], first: int = 1) -> Chunks:
    """Number the rows of consecutive frames."""
    for frame in frames:
        yield frame.with_columns(pl.int_range(first, first + frame.height).alias(ROW))
        first += frame.height


def stack(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Put frames end to end, widening types and filling the columns that some lack."""
    try:
        return pl.concat(frames, how="diagonal_relaxed")
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"A column's type differs between the inputs ({first_line(error)}). "
            "Give it one type, or read the inputs one at a time."
        ) from None


def conform(raw: pl.DataFrame, schema: pl.Schema) -> list[pl.Series]:
    """Give the columns of a schema in its types, empty where the frame lacks them."""
    return [column(raw, name).cast(dtype).alias(name) for name, dtype in schema.items()]


def column(raw: pl.DataFrame, name: str | None) -> pl.Series:
    """Give a column, or nulls where the frame lacks it."""
    if name is not None and name in raw:
        return unnamed(raw[name])
    return pl.Series([None]).new_from_index(0, raw.height)


def flatten(raw: pl.DataFrame) -> pl.DataFrame:
    """Add a dotted column, such as ``review.text``, for each field of a struct."""

    def fields(series: pl.Series) -> Iterator[pl.Series]:
        for part in series.struct.unnest() if series.dtype == pl.Struct else ():
            yield (named := part.alias(f"{series.name}.{part.name}"))
            yield from fields(named)

    return raw.hstack([part for series in raw for part in fields(series) if part.name not in raw])


def as_text(series: pl.Series) -> pl.Series:
    """Spell values of any type as trimmed text: 12.0 as "12", and NaN or blank as null."""
    series = unnamed(series)
    if series.dtype.is_float():
        return series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if series.dtype.is_integer() or series.dtype == pl.Null:
        return series.cast(pl.String)
    if series.dtype == pl.List(pl.String):
        series = series.list.join("\n")
    elif series.dtype == pl.Binary:
        decoded = [value.decode(errors="replace") if value else None for value in series]
        series = pl.Series(decoded, dtype=pl.String)
    elif series.dtype.is_nested() or series.dtype in (pl.Object, pl.Duration):
        series = pl.Series(dtype=pl.String).clear(len(series))
    series = series.cast(pl.String)
    padded = series.str.contains(r"^\s") | series.str.contains(r"\s$")
    series = changed(series, padded, lambda cells: cells.str.strip_chars())
    return nulled(series, series == "")


def unnamed(series: pl.Series) -> pl.Series:
    """Drop a column's name, which polars would take for a pattern if it looked like one."""
    return series.alias("")


def nulled(series: pl.Series, chosen: pl.Series) -> pl.Series:
    """Make the chosen values null. Unlike ``Series.set``, this copies no string."""
    if not chosen.any():
        return series
    return series.zip_with(~chosen.fill_null(False), series.clear(len(series)))


def changed(
    series: pl.Series, chosen: pl.Series, change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Change the chosen values, at a cost that follows their number and not the column's size."""
    if not chosen.any():
        return series
    rows = chosen.arg_true()
    order = pl.int_range(len(series), dtype=pl.UInt32, eager=True)
    order.scatter(rows, order.head(len(rows)) + len(series))
    return pl.concat([series, change(series.gather(rows))]).gather(order)


def by_distinct(series: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Change a column of few values by changing each of them once."""
    if series.dtype != pl.String and not series.dtype.is_integer():
        return change(series)
    distinct = series.drop_nulls().unique(maintain_order=True)
    results = change(distinct)
    mapped = series.replace_strict(distinct, results, default=None, return_dtype=results.dtype)
    return mapped.cast(results.dtype)


def map_distinct(
    series: pl.Series, function: Callable[[str], object], dtype: type[pl.DataType]
) -> pl.Series:
    """Call a Python function once for each distinct string."""
    return by_distinct(series, lambda cells: pl.Series([function(c) for c in cells], dtype=dtype))


def first_line(error: BaseException) -> str:
    """Shorten a library's message to the line that names the cause."""
    return str(error).partition("\n")[0][:200]
