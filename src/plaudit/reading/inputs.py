"""From what the user named (paths, globs, folders, frames, standard input) to tables."""

import glob
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from plaudit.errors import InputError
from plaudit.reading.columnar import frame_table
from plaudit.reading.formats import SUFFIXES, blamed_on, file_tables, spooled_tables, suffix
from plaudit.reading.limits import BATCH_BYTES
from plaudit.reading.plain import are_documents, documents_table
from plaudit.reading.table import Table

STDIN = "standard input"


class _File(NamedTuple):
    name: str
    path: Path
    named: bool  # by the user, rather than found in a folder or by a glob


def open_tables(source: Any, expected: Sequence[str], notes: list[str]) -> list[Table]:
    """Open every input in order, adding to ``notes`` whatever is passed over."""
    tables: list[Table] = []
    items = list(source) if isinstance(source, list | tuple) else [source]
    for is_path, group in groupby(items, lambda item: isinstance(item, str | os.PathLike)):
        if is_path:
            tables += _from_files(
                _files([os.fspath(item) for item in group], notes), expected, notes
            )
        else:
            for item in group:
                name = "frame" if len(items) == 1 else f"frame {len(tables) + 1}"
                tables.append(frame_table(name, item))
    if not tables:
        raise InputError(" ".join(["There are no reviews to read.", *notes[:5]]))
    return tables


def _from_files(files: list[_File], expected: Sequence[str], notes: list[str]) -> Iterator[Table]:
    for (is_text, named), run in groupby(
        files, lambda file: (suffix(file.name) == ".txt", file.named)
    ):
        group = list(run)
        if is_text and are_documents([file.path for file in group], named=named):
            yield documents_table([(file.name, file.path) for file in group])
            continue
        for file in group:
            with blamed_on(file.name):
                tables = _open(file, expected)
            if not tables:
                notes.append(f"{file.name!r} is empty.")
            for table in tables:
                table.optional |= not named
                yield table


def _open(file: _File, expected: Sequence[str]) -> list[Table]:
    if file.name == STDIN:
        return spooled_tables(
            STDIN, iter(lambda: sys.stdin.buffer.read(BATCH_BYTES), b""), expected
        )
    if file.path.is_file():
        return file_tables(file.name, file.path, expected)
    with file.path.open("rb") as pipe:
        return spooled_tables(file.name, iter(lambda: pipe.read(BATCH_BYTES), b""), expected)


def _files(patterns: Sequence[str], notes: list[str]) -> list[_File]:
    files = [file for pattern in patterns for file in _expand(pattern, notes)]
    # Two folders may each hold a reviews.csv; the folder's name then tells them apart.
    uses = Counter(name for name, _ in {(file.name, file.path) for file in files})
    return [
        file._replace(
            name=_shown(
                "/".join(file.path.absolute().parts[-file.name.count("/") - 2 :]).lstrip("/")
            )
        )
        if uses[file.name] > 1
        else file
        for file in files
    ]


def _expand(pattern: str, notes: list[str]) -> Iterator[_File]:
    if pattern == "-":
        yield _File(STDIN, Path(pattern), named=True)
        return
    whole = os.path.expanduser(pattern)  # noqa: PTH111 (Path raises on "~nobody")
    literal = os.path.exists(whole)  # noqa: PTH110 (Path raises on overlong names)
    matches = [whole] if literal else sorted(glob.glob(whole, recursive=True))  # noqa: PTH207
    if not matches:
        raise InputError(f"There is no file or folder {pattern[:200]!r}.")
    seen: set[Path] = set()  # "**" matches a folder and then its files
    for path in map(Path, matches):
        found = _walk(path, notes) if path.is_dir() else [_File(_shown(path.name), path, literal)]
        yield from (file for file in found if file.path not in seen)
        seen.update(file.path for file in found)


def _walk(folder: Path, notes: list[str]) -> list[_File]:
    """List a folder's exports in path order, leaving out hidden files and plaudit's results."""
    paths, others = [], 0
    for root, folders, names in os.walk(folder):
        if {"summary.json", "report.html"} <= {*names} and Path(root) != folder:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        for name in names:
            if name.lower().startswith((".", "~$", "_success", "readme", "license")):
                continue
            if suffix(name) in SUFFIXES:
                paths.append(Path(root, name))
            else:
                others += 1
    if others:
        notes.append(
            f"Files of other kinds skipped in {_shown(folder.absolute().name)!r}: {others:,}."
        )
    return [
        _File(_shown(path.relative_to(folder).as_posix()), path, False) for path in sorted(paths)
    ]


def _shown(name: str) -> str:
    """Spell a file's name as valid text, whatever the locale made of its bytes."""
    return os.fsencode(name).decode(errors="replace")
