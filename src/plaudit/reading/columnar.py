"""Parquet files and frames that are already in memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.limits import BATCH_BYTES, BATCH_ROWS
from plaudit.reading.table import Chunks, Table, first_line, nulled, numbered, unnamed


def sliced(frame: pl.DataFrame) -> Chunks:
    """Cut a frame into batches; an empty one still gives its columns."""
    lengths = [
        unnamed(cells).str.len_bytes().cast(pl.Int64).fill_null(0)
        for cells in frame
        if cells.dtype == pl.String
    ]
    ends = (
        sum(lengths[1:], lengths[0]).cum_sum()
        if lengths
        else pl.zeros(frame.height, pl.Int64, eager=True)
    )
    start = 0
    while start < frame.height:
        fits = ends.search_sorted((ends[start - 1] if start else 0) + BATCH_BYTES, "right")
        stop = min(max(fits, start + 1), start + BATCH_ROWS)
        yield frame[start:stop]
        start = stop
    if not frame.height:
        yield frame


def parquet_table(name: str, path: Path) -> Table:
    """Read a Parquet file a few pages at a time, however large its row groups are."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def frames(columns: Sequence[str] | None) -> Chunks:
        try:
            with path.open("rb") as stream:
                file = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
                meta, names = file.metadata, file.schema_arrow.names
                if columns is not None:
                    names = [n for n in names if any(f"{c}.".startswith(f"{n}.") for c in columns)]
                size = sum(meta.row_group(n).total_byte_size for n in range(meta.num_row_groups))
                rows = min(max(BATCH_BYTES * meta.num_rows // max(size, 1), 1), BATCH_ROWS)
                for batch in file.iter_batches(rows, columns=columns and names, use_threads=False):
                    yield pl.DataFrame(batch)
                if not meta.num_rows:
                    yield pl.DataFrame(file.schema_arrow.empty_table())
        except (pa.ArrowException, pl.exceptions.PolarsError, OSError) as error:
            raise InputError(f"It cannot be read as Parquet ({first_line(error)}).") from None

    return Table(name, path, "parquet", lambda columns: numbered(frames(columns)))


def frame_table(name: str, source: Any) -> Table:
    """Read a pandas, polars or Arrow frame."""
    frame = _to_polars(source)
    return Table(name, None, "frame", lambda _: numbered(sliced(frame)))


def _to_polars(source: Any) -> pl.DataFrame:
    if isinstance(source, pl.LazyFrame):
        return source.collect()
    if type(source).__module__.startswith("pandas") and hasattr(source, "reset_index"):
        source = source.to_frame() if source.ndim == 1 else source
        unlisted = any(name is not None and name not in source for name in source.index.names)
        source = source.reset_index(drop=not unlisted)
        if not source.columns.is_unique:
            raise InputError("Two columns of the frame have the same name. Rename one.")
        return pl.DataFrame(
            [_from_pandas(cells).alias(str(name)) for name, cells in source.items()]
        )
    if hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__"):
        return pl.DataFrame(source)
    raise InputError(
        f"Reviews come from a path or a pandas, polars or Arrow frame, not {type(source).__name__}."
    )


def _from_pandas(cells: Any) -> pl.Series:
    try:
        return pl.Series(cells)
    except (TypeError, ValueError, OverflowError):
        # Arrow has no type for a column that mixes numbers and words, or holds half an emoji.
        spelt = [str(cell).encode(errors="replace").decode() for cell in cells]
        return nulled(pl.Series(spelt, dtype=pl.String), pl.Series(cells.isna().to_numpy()))
