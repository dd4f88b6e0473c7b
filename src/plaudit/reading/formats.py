"""Telling a file's format by its content, and opening it as tables."""

import re
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from plaudit.errors import InputError
from plaudit.reading import delimited, records
from plaudit.reading.columnar import parquet_table
from plaudit.reading.plain import text_table
from plaudit.reading.streams import GZIP, byte_blocks, encoding_of, text_blocks
from plaudit.reading.table import Table
from plaudit.reading.workbooks import sheet_tables

TABLES = {".csv", ".tsv", ".tab", ".psv"}
JSON_LINES = {".jsonl", ".ndjson"}
SUFFIXES = (
    TABLES | JSON_LINES | {".json", ".txt", ".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".ods"}
)

_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HEAD_BYTES = 1_000_000


def suffix(name: str) -> str:
    """Give the extension that names a file's format, seeing through ``.gz``."""
    return Path(re.sub(r"\.gz(?:ip)?$", "", name.lower())).suffix


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """Open each message about bad input with the name of the file."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name!r}: {error}") from None


def file_tables(name: str, path: Path, expected: Sequence[str]) -> list[Table]:
    """Open a file. ``expected`` are column names that the user gave; they help find a header."""
    opening = next(byte_blocks(path, _HEAD_BYTES), b"")
    if opening.startswith((_PARQUET, *_WORKBOOKS)):
        with path.open("rb") as stream:
            if stream.read(2) == GZIP:
                return spooled_tables(name, byte_blocks(path), expected)
        if opening.startswith(_PARQUET):
            return [parquet_table(name, path)]
        return sheet_tables(name, path, expected)
    if opening and suffix(name) in (".parquet", ".pq", ".xlsx"):
        raise InputError(f"Its content is not {suffix(name)[1:]}. Give it the right extension.")
    encoding = encoding_of(byte_blocks(path))
    head = opening.decode(encoding, errors="replace")
    table = _text_table(
        name, path, head, lambda: text_blocks(byte_blocks(path), encoding), expected
    )
    if table and not encoding.startswith("utf"):
        table.notes.append(f"Read the text as {encoding}. Save it as UTF-8 if letters look wrong.")
    return [table] if table else []


def spooled_tables(name: str, blocks: Iterable[bytes], expected: Sequence[str]) -> list[Table]:
    """Copy a stream to a private file, which lasts as long as its tables do."""
    folder = tempfile.TemporaryDirectory(prefix="plaudit-")
    path = Path(folder.name) / "input"
    try:
        with path.open("wb") as copy:
            copy.writelines(blocks)
        tables = file_tables(name, path, expected)
    except BaseException:
        folder.cleanup()
        raise
    for table in tables[:1]:
        weakref.finalize(table.chunks, folder.cleanup)
    return tables


def live_tables(name: str, blocks: Iterator[bytes], expected: Sequence[str]) -> list[Table]:
    """Open a stream from its first lines, to be read once and as it arrives."""
    opening = b""
    for block in blocks:
        opening += block
        if re.search(rb"\S.*[\r\n]", opening[:_HEAD_BYTES]) or len(opening) > _HEAD_BYTES:
            break
    whole = chain([opening], blocks)
    if opening.startswith((GZIP, _PARQUET, *_WORKBOOKS)):
        return spooled_tables(name, whole, expected)
    encoding = encoding_of([opening])
    head = opening[:_HEAD_BYTES].decode(encoding, errors="replace")
    table = _text_table(name, None, head, lambda: text_blocks(whole, encoding), expected)
    return [table] if table else []


def _text_table(
    name: str,
    path: Path | None,
    head: str,
    blocks: Callable[[], Iterable[str]],
    expected: Sequence[str],
) -> Table | None:
    kind = suffix(name)
    if not head.strip():
        return None
    if len(re.findall(r"[\x01-\x08\x0e-\x1a\ufffd]", head[:4000])) > 8 + len(
        head[:4000]
    ) // 20 or head.startswith(("%PDF", "\0\0")):
        raise InputError("It is not text, JSON, Parquet or a workbook. Export the reviews as CSV.")
    if re.match(r"(?i)\s*<(?:\?xml|!doctype|html|table)", head):
        raise InputError("It is a web page or XML. Export the reviews as CSV, XLSX or JSON.")
    opens_json = re.match(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[{"]|\]\s*$|$))', head)
    if opens_json or kind in (".json", *JSON_LINES):
        # A file of one line is a document, but a stream's second line may be yet to come.
        several = path is None or "\n" in head.strip() or "\r" in head.strip()
        declared = kind in JSON_LINES and not re.match(r"\s*(?:\[|\{\s*\n)", head)
        lines = declared or (several and records.is_json_lines(head))
        return (records.lines_table if lines else records.document_table)(
            name, path, blocks, expected
        )
    dialect, header = delimited.sniff(head, expected)
    if kind in TABLES or delimited.is_table(head, dialect, header, expected):
        return delimited.csv_table(name, path, blocks, dialect, header)
    return text_table(name, path, blocks)
