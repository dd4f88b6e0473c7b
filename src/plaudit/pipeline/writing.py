"""Writing tables batch by batch: safe in a spreadsheet, and whole or not at all."""

import gzip
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.table import RECORD, changed, unnamed

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
}
_FORMULA = r"^(?:[\t\r]|\s*(?:[=@＝＠]|[-+－＋](?s:.)))"
_PLAIN_NUMBER = r"^[-+](?:[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?$"


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before each text cell and header that would run as a formula.

    Examples
    --------
    >>> spreadsheet_safe(pl.DataFrame({"=a": ["=1+1", "-5", "- cold"]})).to_dict(as_series=False)
    {"'=a": ["'=1+1", '-5', "'- cold"]}
    """
    safe: dict[str, pl.Series] = {}
    for name, cells in zip(_defused(pl.Series(frame.columns, dtype=pl.String)), frame, strict=True):
        while name in safe:
            name = f"'{name}"
        wordy = cells.dtype in (pl.String, pl.Categorical, pl.Enum)
        safe[name] = _defused(unnamed(cells).cast(pl.String)) if wordy else cells
    return pl.DataFrame(safe)


def _defused(cells: pl.Series) -> pl.Series:
    def quoted(chosen: pl.Series) -> pl.Series:
        return chosen.zip_with(chosen.str.contains(_PLAIN_NUMBER), "'" + chosen)

    return changed(cells, cells.str.contains(_FORMULA), quoted)


def format_of(path: Path) -> str:
    """Name the format that a file's extension asks for."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _FORMATS or path.name.lower().endswith(".parquet.gz"):
        raise InputError(
            f"Cannot tell what format to write {path.name!r} in. "
            f"End its name with one of {', '.join(_FORMATS)}."
        )
    return _FORMATS[suffix]


def write_file(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write frames of one schema as one file, in the format that its extension names."""
    format = format_of(path)
    with _replacing(path) as file:
        packed = path.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else nullcontext(file) as stream:
            if format == "parquet":
                _write_parquet(frames, file)
            else:
                for text in serialised(frames, format):
                    stream.write(text.encode())


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """Give a draft that takes the file's place only once it is complete."""
    target = path.resolve()
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"Cannot write {str(path)!r}: name a file in a folder that exists.")
    draft = target.with_name(f".plaudit-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode & 0o777)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write_parquet(frames: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    tables = (frame.to_arrow() for frame in frames)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def serialised(frames: Iterable[pl.DataFrame], format: str) -> Iterator[str]:
    """Give the text of a csv, tsv, jsonl or json file, a piece for each frame."""
    if format in ("csv", "tsv"):
        for index, frame in enumerate(frames):
            flat = spreadsheet_safe(pl.DataFrame([_spelt(cells, flat=True) for cells in frame]))
            yield flat.write_csv(
                separator="," if format == "csv" else "\t", include_header=not index
            )
    elif format == "jsonl":
        yield from map(_json_lines, frames)
    else:
        opening = "[\n"
        for lines in filter(None, map(_json_lines, frames)):
            yield opening + lines[:-1].replace("\n", ",\n")
            opening = ",\n"
        yield "[]\n" if opening == "[\n" else "\n]\n"


def _json_lines(frame: pl.DataFrame) -> str:
    """Write a line a row. Where a row came as JSON, its keys stay exactly as they were written."""
    lines = pl.DataFrame([_spelt(c, flat=False) for c in frame if c.name != RECORD]).write_ndjson()
    if RECORD not in frame:
        return lines
    openings = (record[:-1].rstrip() for record in frame[RECORD])
    return "".join(
        f"{opening}{'' if opening == '{' else ','}{line[1:]}\n"
        for opening, line in zip(openings, lines.split("\n"), strict=False)
    )


def _spelt(cells: pl.Series, *, flat: bool) -> pl.Series:
    """Turn the types that a text format lacks into text."""
    if cells.dtype == pl.Binary:
        return cells.bin.encode("hex")
    if cells.dtype == pl.Duration:
        return cells.dt.to_string("iso")
    if flat and cells.dtype.is_nested():
        spelt = [
            c if c is None else json.dumps(c, ensure_ascii=False, default=str)
            for c in cells.to_list()
        ]
        return pl.Series(cells.name, spelt, pl.String)
    return cells
