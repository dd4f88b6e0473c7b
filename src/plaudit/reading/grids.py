"""Tables that people laid out by hand: where the header is, and which rows are not reviews."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import mode

import polars as pl

from plaudit.reading.dates import is_date
from plaudit.reading.names import fold, meaning
from plaudit.reading.table import ROW, own_columns

HEAD_ROWS = 100
NO_HEADER = "Found no header row, so every row is read as data."

_NUMBER = r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?%?"
_VALUE = re.compile(rf"{_NUMBER}|\d\S* ?(?:/|out of|stars?\b).{{0,12}}|https?://\S+|\S+@\S+\.\S+")
_UNIT = re.compile(r"[-–%#]|[(\[].{0,20}[)\]]|(?i:[ymd]{2,4}[-./][ymd./-]+)|[01]-\d+")
_TOTAL = r"(?:grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt\w*|count|итого|合計|合计"
_AVERAGE = r"(?:overall )?(?:average|avg|mean)(?: rating| score)?|durchschnitt|moyenne|promedio"


@dataclass
class Header:
    """A table's column names. Its first ``rows`` rows are titles and headers, not data."""

    names: list[str]
    rows: int
    index: int | None = None  # of the row that holds the names
    labels: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def find_header(rows: Sequence[Sequence[str]], expected: Sequence[str] = ()) -> Header:
    """Find the names among a table's first rows. ``expected`` are those that the user gave."""
    filled = {index: cells for index, row in enumerate(rows) if (cells := _filled(row))}
    index = _header_index(rows, filled, expected)
    if index is None:
        widths = [len(rows[index]) for index in filled] or [1]
        # Rows of many widths are sentences with commas in them.
        width = mode(widths) if widths.count(mode(widths)) > 0.6 * len(widths) else 1
        names = ["text"] if width == 1 else [f"column_{n + 1}" for n in range(width)]
        return Header(names, 0, notes=[NO_HEADER])
    header = Header(_unique(rows[index]), index + 1, index)
    if above := list(filled).index(index):
        header.notes.append(f"Rows skipped above the header: {above}.")
    _take_subheaders(header, rows)
    return header


def _filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _header_index(
    rows: Sequence[Sequence[str]], filled: dict[int, list[str]], expected: Sequence[str]
) -> int | None:
    """Pick the row with the most known names above the data, or else the first full row."""
    if not filled:
        return None
    order = list(filled)
    if len(order) > 2 and _imports(filled[order[2]]):
        return order[0]
    typical = sorted(map(len, filled.values()))[len(filled) * 3 // 4]
    first_full = next(index for index, cells in filled.items() if len(cells) > typical / 2)
    known: dict[int, int] = {}
    for index, cells in islice(filled.items(), 30):
        count = known_names(cells, expected)
        if sum(map(_is_value, cells)) > count / 3:
            if len(cells) >= typical and (typical > 2 or known):
                break
        # Taking a later row for the header discards those above, so it needs firmer evidence.
        elif count >= (max(2, len(cells) / 3) if index > first_full else 1) or (
            count and typical == 1 and _titled(filled, index)
        ):
            known[index] = count
    best = max(known, key=lambda index: (known[index], index >= first_full), default=None)
    if best is not None and (best >= first_full or best + 1 in filled):
        return best
    return first_full if _heads(rows, first_full) else None


def known_names(cells: Sequence[str], expected: Sequence[str] = ()) -> int:
    """Count the cells that read as the name of a column."""
    wanted = {fold(name).strip() for name in expected}
    return sum(fold(cell[:300]).strip() in wanted or _is_name(cell) for cell in cells)


def _is_name(cell: str) -> bool:
    name = meaning(cell[:300])
    # "Good", "Best hotel" and "5 stars" are made of known words too, but customers write them.
    praise = name.has("pros cons aggregate") and not name.has("review text rating")
    if praise or not name.known:
        return fold(cell).strip() in ("pros", "cons")
    return not re.search(r"\d|[!.:]\s*$", re.sub(r"\(.*\)", "", cell))


def _is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell)) or (len(cell) < 36 and is_date(cell) and not _is_name(cell))


def _titled(filled: dict[int, list[str]], index: int) -> bool:
    """Say whether only a title, set off by an empty row or marked as a comment, is above a row."""
    above = [cells[0] for number, cells in filled.items() if number < index]
    set_off = index - 1 not in filled or all(cell.startswith("#") for cell in above)
    return len(above) <= 3 and set_off


def _heads(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Say whether a row without a known name is a header all the same."""
    cells = _filled(rows[index])
    if any(map(_is_value, cells)) or re.search(r"\w{4}[.!]$", cells[-1]):
        return False
    if len(rows[index]) == 1:
        return bool(re.fullmatch(r"[a-z]+|\w+[_\d]\w*", cells[0]))
    below = rows[index + 1 :]
    short = all(len(cell.split()) <= 3 or meaning(cell).question for cell in cells)
    return short or any(
        cell.strip()
        and sum(_is_value(row[n].strip()) for row in below if n < len(row)) > len(below) / 2
        for n, cell in enumerate(rows[index])
    )


def _imports(cells: Sequence[str]) -> bool:
    """Say whether a row is the third header of a Qualtrics export."""
    return any(cell.startswith('{"ImportId') for cell in cells)


def _take_subheaders(header: Header, rows: Sequence[Sequence[str]]) -> None:
    """Pass over rows of units or of a survey's questions, keeping the questions as labels."""
    below = [
        (n, cells) for n, row in enumerate(rows) if n >= header.rows and (cells := _filled(row))
    ]
    typed = any(_is_value(cell) for _, cells in below[:10] for cell in cells)
    extra = 0
    for index, cells in below[:3] if len(header.names) > 1 else ():
        if not (_imports(cells) or all(_UNIT.fullmatch(cell) for cell in cells)):
            questions = not extra and len(below) > 1 and _imports(below[1][1])
            named = typed and known_names(cells) >= max(2, len(cells) / 3)
            if not questions and (not named or any(map(_is_value, cells))):
                break
            for name, cell in zip(header.names, rows[index], strict=False):
                if cell.strip() and not (meaning(name).question and " " in name.strip()):
                    header.labels[name] = cell
        header.rows, extra = index + 1, extra + 1
    if extra:
        header.notes.append(f"Further header rows skipped: {extra}.")


def _unique(cells: Sequence[str]) -> list[str]:
    names: list[str] = []
    for position, cell in enumerate(cells, 1):
        name = cell.replace("\0", "") if cell.strip() else f"column_{position}"
        while name in names or (name != cell and name in cells):
            name = f"{name}_{position}"
        names.append(name)
    return names


def review_rows(raw: pl.DataFrame, counts: Counter[str]) -> pl.DataFrame:
    """Drop empty rows, totals and repeats of the header, counting the last two."""
    cells = raw[:, own_columns(raw)]
    names = cells.columns
    filled = cells.select(pl.any_horizontal(pl.all().str.contains(r"\S"))).to_series()
    label = rf"(?i)^\s*(?:{_TOTAL}|{_AVERAGE}):?\s*$"
    labelled = cells.select(pl.any_horizontal(pl.all().str.contains(label))).to_series()
    doubtful = (labelled | (cells[names[0]] == names[0])).fill_null(False)
    dropped = [
        number
        for number, row in zip(
            raw[ROW].filter(doubtful), cells.filter(doubtful).rows(), strict=True
        )
        if _repeats_header(row, names) or _is_total(row, names)
    ]
    counts["rows of totals or repeated headers, skipped"] += len(dropped)
    return raw.filter(filled & ~raw[ROW].is_in(dropped))


def _repeats_header(row: Sequence[str | None], names: Sequence[str]) -> bool:
    same = [cell == name for cell, name in zip(row, names, strict=True) if cell]
    return all(same) and len(same) > len(names) / 2


def _is_total(row: Sequence[str | None], names: Sequence[str]) -> bool:
    cells = {name: cell.strip() for name, cell in zip(names, row, strict=True) if cell}
    words = [name for name, cell in cells.items() if not re.fullmatch(_NUMBER, cell)]
    if len(words) != 1 or len(cells) < 2:
        return False
    numbers = [cell for name, cell in cells.items() if name not in words]
    first = words[0] == names[0] and not meaning(names[0]).has("review text title remark rating")
    # A customer may well write "Average" beside three stars, but not beside 3.43 or 250.
    if re.match(f"(?i){_TOTAL}", cells[words[0]]):
        return first or any(not re.fullmatch(r"\d|10", number) for number in numbers)
    return first or any(re.search(r"[.,]\d+[1-46-9]", number) for number in numbers)
