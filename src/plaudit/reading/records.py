"""JSON and JSON Lines: finding the reviews in nested values, and laying them out as columns."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.limits import BATCH_ROWS, MAX_DOCUMENT_BYTES, MAX_NESTING
from plaudit.reading.names import meaning
from plaudit.reading.streams import lines_of
from plaudit.reading.table import BROKEN, RECORD, ROW, Chunks, Table

Record = dict[str, Any]
Route = tuple[str | None, ...]  # keys to follow; None steps into each item of a collection
Row = tuple[int, Record | None, str | None]  # number, record (None if broken), line as written

_DECODER = json.JSONDecoder(strict=False)
_TYPES = {(bool,): pl.Boolean, (int,): pl.Int64, (float,): pl.Float64, (float, int): pl.Float64}


def _too_deep() -> InputError:
    return InputError(f"The JSON nests deeper than the limit of {MAX_NESTING} levels.")


def _parse_line(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except ValueError:
        return None
    except RecursionError:
        raise _too_deep() from None


def is_json_lines(head: str) -> bool:
    """Say whether most of the opening lines are JSON objects of their own."""
    lines = [line for line in lines_of(head)[:20] if line.strip()]
    whole = [not line[0].isspace() and isinstance(_parse_line(line), dict) for line in lines]
    return not head.lstrip().startswith("[") and (
        sum(whole) > len(whole) / 2 or whole[:1] == [True]
    )


def lines_table(
    name: str, path: Path | None, blocks: Callable[[], Iterable[str]], expected: Sequence[str]
) -> Table:
    """Read JSON Lines. Each line is a review, or a page that holds several."""

    def chunks(columns: Sequence[str] | None) -> Chunks:
        done, route = 0, None
        for block in blocks():
            lines = lines_of(block)
            values = [_parse_line(line) for line in lines]
            route = _best_route(values, expected) if route is None else route
            rows: list[Row] = []
            for number, (line, value) in enumerate(zip(lines, values, strict=True), done + 1):
                if route and isinstance(value, dict | list):
                    rows += [(number, record, None) for record in _follow(value, route)]
                elif line.strip():
                    rows.append((number, _record(value), None if isinstance(value, str) else line))
            done += len(lines)
            yield _frame(rows, columns)

    return Table(name, path, "jsonl", chunks)


def document_table(
    name: str, path: Path | None, blocks: Callable[[], Iterable[str]], expected: Sequence[str]
) -> Table:
    """Read a JSON document, or several written one after another, whole."""
    values = [_by_rows(value) for value in _documents(blocks())]
    route = _best_route(values, expected)
    records = [record for value in values for record in _follow(value, route) if value]

    def chunks(columns: Sequence[str] | None) -> Chunks:
        rows: Iterator[Row] = ((n, record, None) for n, record in enumerate(records, 1))
        while batch := list(islice(rows, BATCH_ROWS)):
            yield _frame(batch, columns)

    return Table(name, path, "json", chunks)


def _documents(blocks: Iterable[str]) -> Iterator[Any]:
    text = ""
    for block in blocks:
        text += block
        if len(text) > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"It is past the limit of {MAX_DOCUMENT_BYTES // 10**9} GB for one JSON document. "
                "Save it as JSON Lines, which has no limit."
            )
    position = 0
    while opening := re.compile(r"\S").search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except ValueError as error:
            raise InputError(f"It is not valid JSON. {error}.") from None
        except RecursionError:
            raise _too_deep() from None
        yield value


def _by_rows(value: Any) -> Any:
    """Turn a table that was saved column by column, as pandas does, into records."""
    if not isinstance(value, dict) or not value:
        return value
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = list(map(str, value["columns"]))
        rows = value["data"]
        return [
            dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in rows
        ]
    columns = [
        list(cells.values()) if isinstance(cells, dict) and all(map(str.isdigit, cells)) else cells
        for cells in value.values()
    ]
    flat = all(isinstance(c, list) and c and not isinstance(c[0], dict | list) for c in columns)
    if flat and len({len(cells) for cells in columns}) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    return value


def _record(value: Any) -> Record | None:
    return value if isinstance(value, dict) else {"text": value} if isinstance(value, str) else None


def _items(node: Any) -> list[tuple[str | None, Any]]:
    """Give the items of a list, or of an object keyed by ids or places, with their keys."""
    if isinstance(node, list):
        return [(None, item) for item in node]
    return list(node.items()) if isinstance(node, dict) else []


def _is_collection(node: Any) -> bool:
    if isinstance(node, list):
        return _as_object(node) is None
    if not isinstance(node, dict) or not node:
        return False
    values = list(islice(node.values(), 20))
    firsts = [value[0] if isinstance(value, list) and value else value for value in values]
    named = any(meaning(key).known and not re.search(r"\d", key) for key in islice(node, 20))
    alike = all(isinstance(v, dict) for v in firsts) and set.intersection(*map(set, firsts))
    return bool(alike) and len(values) > 1 and not named


def _as_object(items: list[Any]) -> Record | None:
    """Read ``[{"userComment": ...}, {"developerComment": ...}]`` as the one object it is."""
    if not 0 < len(items) < 4 or not all(
        isinstance(item, dict) and len(item) == 1 for item in items
    ):
        return None
    merged = {key: value for item in items for key, value in item.items()}
    wrapped = all(isinstance(value, dict) for value in merged.values())
    return (
        merged
        if wrapped
        and len(merged) == len(items)
        and all(meaning(key).has("person owner") for key in merged)
        else None
    )


def _best_route(values: list[Any], expected: Sequence[str]) -> Route:
    """Find the level of nesting whose keys say most about a review."""
    found: dict[Route, list[Record]] = defaultdict(list)

    def walk(node: Any, route: Route) -> None:
        if len(route) > MAX_NESTING:
            raise _too_deep()
        if _is_collection(node):
            for _, item in _items(node)[:50]:
                walk(item, (*route, None))
        elif (record := _record(node)) is not None:
            if not route or route[-1] is None:
                found[route].append(record)
            for key, child in record.items():
                if isinstance(child, dict | list) and not meaning(key).has("reply owner"):
                    walk(child, (*route, key))

    def evidence(route: Route) -> tuple[bool, float, int]:
        columns = dict(_columns(found[route][:200]))
        names = {meaning(key): cells for key, cells in columns.items() if not _nested(cells)}
        own = [name for name in names if not name.has("reply owner count aggregate aside id")]
        worded = [n for n in own if str in map(type, names[n]) and not n.has("rating date")]
        score = 2.0 * any(name.has("text review pros cons") for name in worded)
        for role, worth in {"rating verdict": 1, "date created": 0.5, "title remark": 0.5}.items():
            score += worth * any(name.has(role) for name in own)
        held = meaning(next((key for key in reversed(route) if key), "")).has("review")
        return any(name in columns for name in expected), score + held, -len(route)

    for value in values[:200]:
        walk(value, ())
    return max(found, key=evidence, default=())


def _nested(cells: list[Any]) -> bool:
    return any(isinstance(cell, list) and (not cell or isinstance(cell[0], dict)) for cell in cells)


def _follow(node: Any, route: Route, parent: Record | None = None) -> Iterator[Record | None]:
    """Give the records along a route, each with what the objects around it say of the place."""
    if not route:
        record = _record(node)
        yield {"parent": parent, **record} if parent and record is not None else record
    elif route[0] is None:
        for key, item in _items(node):
            keyed = {"name": key} if key and route[1:] else {}
            yield from _follow(item, route[1:], {**(parent or {}), **keyed})
    elif isinstance(node, dict):
        around = {
            key: value for key, value in node.items() if key != route[0] and _of_place(key, value)
        }
        yield from _follow(node.get(route[0]), route[1:], {**(parent or {}), **around})


def _of_place(key: str, value: Any) -> bool:
    name = meaning(key)
    kinds = "outlet product company location"
    if isinstance(value, dict):
        return name.has(kinds)
    return isinstance(value, str | int) and name.known and name.only(f"{kinds} name id")


def _columns(
    records: list[Record], prefix: str = "", depth: int = 0
) -> Iterator[tuple[str, list[Any]]]:
    """Give each key's values, with dotted names for the keys of nested objects."""
    if depth > MAX_NESTING:
        raise _too_deep()
    for key in dict.fromkeys(chain.from_iterable(records)):
        cells = list(map(dict.get, records, repeat(key)))
        kinds = set(map(type, cells))
        if list in kinds:
            cells = [_as_object(cell) or cell if isinstance(cell, list) else cell for cell in cells]
        if dict in kinds or (list in kinds and dict in map(type, cells)):
            inner = [cell if isinstance(cell, dict) else {} for cell in cells]
            yield from _columns(inner, f"{prefix}{key}.", depth + 1)
            cells = [None if isinstance(cell, dict) else cell for cell in cells]
            if all(cell is None for cell in cells):
                continue
        yield prefix + key, cells


def _frame(rows: list[Row], wanted: Sequence[str] | None) -> pl.DataFrame:
    numbers, records, lines = zip(*rows, strict=True) if rows else ((), (), ())
    columns = {
        name: _series(cells)
        for key, cells in _columns([record or {} for record in records])
        if (name := key.encode(errors="replace").decode())
    }
    columns[ROW] = pl.Series(numbers, dtype=pl.Int64)
    columns[BROKEN] = pl.Series([record is None for record in records], dtype=pl.Boolean)
    if wanted and RECORD in wanted:
        written = [
            (line.strip() if line else json.dumps(record))
            if record is not None
            else json.dumps({"unparsed": line and line.strip()})
            for record, line in zip(records, lines, strict=True)
        ]
        columns[RECORD] = pl.Series(written, dtype=pl.String)
    return pl.DataFrame(columns)


def _series(cells: list[Any]) -> pl.Series:
    """Keep a column's type where it has one; spell anything else as JSON does."""
    kinds = tuple(sorted(set(map(type, cells)) - {type(None)}, key=str))
    try:
        if kinds in _TYPES and (len(kinds) == 1 or all(abs(c) < 2**53 for c in cells if c)):
            return pl.Series(cells, dtype=_TYPES[kinds])
        if kinds in ((), (str,)):
            return pl.Series(cells, dtype=pl.String if kinds else pl.Null)
    except (OverflowError, TypeError, UnicodeError):
        pass  # an id too long for 64 bits, or half an emoji
    spelt = [
        c if c is None or isinstance(c, str) else json.dumps(c, ensure_ascii=False) for c in cells
    ]
    return pl.Series([c and c.encode(errors="replace").decode() for c in spelt], dtype=pl.String)
