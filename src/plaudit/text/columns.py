"""Whatever users pass as texts, turned into one kind of column."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl
import pyarrow as pa

from plaudit.errors import InputError
from plaudit.text.buffers import Texts, well_formed

# Below this many strings, Arrow's set-up costs more than it saves.
_FEW = 16


def check_column(texts: Any) -> None:
    """Refuse a bare string or a table, which would be iterated by letter or by column."""
    if isinstance(texts, str | bytes):
        raise InputError("Expected a list of texts but got one string. Pass [text] instead.")
    is_table = isinstance(texts, Mapping) or len(getattr(texts, "shape", ())) > 1
    if is_table or not isinstance(texts, Iterable):
        raise InputError(
            f"Expected a list or one column of texts but got {type(texts).__name__}. "
            "Pass the column that holds the text, such as frame['text']."
        )


def _as_string(value: Any) -> str | None:
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Iterable):
        raise InputError(
            f"Expected each text to be a string but found {type(value).__name__}. "
            "For lists of sentences, use score_sentences."
        )
    return None if pa.scalar(value, from_pandas=True).as_py() is None else str(value)


def as_arrow(texts: Any) -> pa.LargeStringArray:
    """Make a string column of a list, a NumPy array or a pandas, polars or Arrow column.

    None and NaN become null, and numbers their digits.
    """
    check_column(texts)
    if isinstance(texts, pl.Series):
        texts = texts.to_arrow(compat_level=pl.CompatLevel.oldest())
    if not isinstance(texts, pa.Array | pa.ChunkedArray):
        texts = texts if hasattr(texts, "__getitem__") else list(texts)
        try:
            texts = pa.array(texts, pa.large_string(), from_pandas=True)
        except (pa.ArrowException, UnicodeError, TypeError):
            texts = pa.array(map(_as_string, texts), pa.large_string())
    if pa.types.is_floating(texts.type) or pa.types.is_nested(texts.type):
        return as_arrow(texts.to_pylist())
    if texts.type != pa.large_string():
        texts = texts.cast(pa.large_string())
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def as_texts(texts: Any) -> Texts:
    """Pack users' texts for the kernels; missing ones become empty."""
    if isinstance(texts, Texts):
        return texts
    if isinstance(texts, pl.Series) and texts.dtype == pl.String:
        return Texts.from_series(texts)
    if isinstance(texts, list) and len(texts) < _FEW:
        return Texts.from_strings(_as_string(text) or "" for text in texts)
    return Texts.from_arrow(as_arrow(texts))
