"""Texts as the two buffers of an Arrow string column, which is all that kernels read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plaudit.text.jit import kernel

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

Bytes = NDArray[np.uint8]
Positions = NDArray[np.int64]

_SURROGATES = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold, keeping every offset."""
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def offsets_of(lengths: NDArray[np.integer | np.bool_]) -> Positions:
    """Turn lengths into the offsets at which each item starts, and the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: Positions) -> Positions:
    """For each item of a ragged array, the row that holds it."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


class Texts(NamedTuple):
    """Valid UTF-8; text i is ``data[offsets[i]:offsets[i + 1]]``, and empty where missing."""

    data: Bytes
    offsets: Positions

    @classmethod
    def of(cls, data: Bytes, offsets: Positions) -> Texts:
        """Wrap buffers in the one array type that kernels are compiled for."""
        view = data[offsets[0] : offsets[-1]]
        view.flags.writeable = False
        return cls(view, offsets - offsets[0])

    @classmethod
    def from_strings(cls, strings: Iterable[str]) -> Texts:
        """Pack a few strings, without importing Arrow."""
        encoded = [well_formed(string).encode() for string in strings]
        offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64, len(encoded) + 1)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    @classmethod
    def from_arrow(cls, column: pa.LargeStringArray) -> Texts:
        """View an Arrow column's buffers."""
        column = column.fill_null("") if column.null_count else column
        _, offsets, data = column.buffers()
        bounds = np.frombuffer(offsets, np.int64)[column.offset :][: len(column) + 1]
        return cls.of(np.frombuffer(data or b"", np.uint8), bounds)

    @classmethod
    def from_series(cls, column: pl.Series) -> Texts:
        """Pack a polars string column."""
        import polars as pl

        return cls.from_arrow(column.fill_null("").to_arrow(compat_level=pl.CompatLevel.oldest()))

    @property
    def size(self) -> int:
        """The number of texts."""
        return len(self.offsets) - 1

    def to_series(self, name: str = "text") -> pl.Series:
        """The texts as a polars column."""
        import polars as pl
        import pyarrow as pa

        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.data)
        column = pa.LargeStringArray.from_buffers(self.size, *buffers)
        # Given the array itself, polars imports pyarrow.compute, which takes a fifth of a second.
        bare: Any = SimpleNamespace(__arrow_c_array__=column.__arrow_c_array__)
        return pl.Series(bare).alias(name)

    def to_list(self) -> list[str]:
        """The texts as Python strings."""
        data, offsets = self.data.tobytes(), self.offsets.tolist()
        return [data[offsets[i] : offsets[i + 1]].decode() for i in range(self.size)]

    def cut(self, starts: Positions, ends: Positions) -> Texts:
        """Copy out the byte ranges ``starts[i]:ends[i]`` as new texts."""
        offsets = offsets_of(ends - starts)
        data = np.empty(offsets[-1], np.uint8)
        _copy_ranges(self.data, np.ascontiguousarray(starts), offsets, data)
        return Texts.of(data, offsets)

    def take(self, rows: Positions) -> Texts:
        """Copy out the texts at `rows`."""
        return self.cut(self.offsets[rows], self.offsets[rows + 1])

    def chunks(self, size: int = 1 << 19) -> Iterator[Texts]:
        """Runs of whole texts, about `size` bytes each; at least one, even if empty."""
        if len(self.data) <= size:
            yield self
            return
        cuts = np.unique(np.searchsorted(self.offsets, np.arange(size, len(self.data), size)))
        bounds = [0, *cuts[cuts < self.size].tolist(), self.size]
        for i in range(len(bounds) - 1):
            yield Texts.of(self.data, self.offsets[bounds[i] : bounds[i + 1] + 1])

    def characters(self, rows: Positions, places: Positions) -> Positions:
        """Count the characters between the start of text ``rows[i]`` and byte ``places[i]``."""
        trailing = np.flatnonzero(self.data.view(np.int8) < -64)  # bytes 10xxxxxx
        starts = self.offsets[rows]
        extra = np.searchsorted(trailing, places) - np.searchsorted(trailing, self.offsets)[rows]
        return places - starts - extra


@kernel
def _copy_ranges(data: Bytes, starts: Positions, offsets: Positions, out: Bytes) -> None:
    for i in range(len(starts)):
        source, target = data[starts[i] :], out[offsets[i] : offsets[i + 1]]
        for j in range(len(target)):
            target[j] = source[j]
