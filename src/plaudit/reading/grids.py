"""Tables that people laid out by hand: where the header is, and which rows are not reviews."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from plaudit.reading.dates import is_date
from plaudit.reading.names import fold, meaning
from plaudit.reading.table import BROKEN, ROW, as_text, own_columns

HEAD_ROWS = 100

_NUMBER = r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?%?"
_VALUE = re.compile(rf"{_NUMBER}|\d\S* ?(?:/|out of|stars?\b).{{0,12}}|https?://\S+|\S+@\S+\.\S+")
_UNIT = re.compile(
    r"[-–%#]|[(\[].{0,20}[)\]]|\{\"ImportId.*|(?i:[ymd]{2,4}[-./][ymd./-]+)|[01]-\d+"
)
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
    cells = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    filled = [index for index, row in enumerate(cells) if row]
    typical = sorted(len(cells[index]) for index in filled)[len(filled) * 3 // 4] if filled else 1
    known = {}
    for index in filled[:30]:
        if not any(map(_is_value, cells[index])) or known_names(cells[index], expected) > 2:
            known[index] = known_names(cells[index], expected)
        elif len(cells[index]) >= max(typical, 3) or any(known.values()) and typical < 3:
            break
    wide = [index for index in filled if len(cells[index]) > typical / 2]
    # Of two rows that both look like names, a survey's export has its short names first.
    best = max(known, key=lambda index: (known[index], index in wide), default=None)
    if best is not None and best - 1 in known and _imports(rows[best + 1 : best + 2]):
        best -= 1
    elif best is not None and known[best] == 1 and wide and best > wide[0] and best not in wide:
        best = None
    if (
        best is None
        or not known[best]
        or (
            typical == 1 and len(cells[best]) == 1 and best > filled[0] and not _titled(cells, best)
        )
    ):
        best = wide[0] if wide and _heads(rows, wide[0]) else None
    if best is None:
        width = Counter(len(rows[index]) for index in filled).most_common(1)[0][0] if filled else 1
        names = ["text"] if width == 1 else [f"column_{n + 1}" for n in range(width)]
        return Header(names, 0, notes=["Found no header row, so every row is read as data."])
    header = Header(_unique(rows[best]), best + 1, best)
    if above := filled.index(best):
        header.notes.append(f"Rows skipped above the header: {above}.")
    _take_subheaders(header, rows)
    return header


def known_names(cells: Sequence[str], expected: Sequence[str] = ()) -> int:
    """Count the cells that read as the name of a column."""
    wanted = {fold(name).strip() for name in expected}
    return sum(fold(cell[:300]).strip() in wanted or _is_name(cell) for cell in cells)


def _is_name(cell: str) -> bool:
    name = meaning(cell[:300])
    # "Good" and "Best hotel" are made of known words too, but customers write them.
    praise = name.has("pros cons aggregate") and not name.has("review text rating")
    return (
        name.known
        and not cell.rstrip().endswith(("!", ".", ":"))
        and (not praise or fold(cell).strip() in ("pros", "cons"))
    )


def _is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell)) or (len(cell) < 36 and is_date(cell) and not _is_name(cell))


def _titled(cells: Sequence[Sequence[str]], index: int) -> bool:
    """Say whether only a title, set off by an empty row or marked as a comment, is above a row."""
    above = [row for row in cells[:index] if row]
    return len(above) <= 3 and (
        not cells[index - 1] or all(row[0].startswith("#") for row in above)
    )


def _heads(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Say whether a row without a known name is a header all the same."""
    cells = [cell.strip() for cell in rows[index] if cell.strip()]
    if any(map(_is_value, cells)):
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


def _imports(rows: Sequence[Sequence[str]]) -> bool:
    return any(cell.startswith('{"ImportId') for row in rows for cell in row)


def _take_subheaders(header: Header, rows: Sequence[Sequence[str]]) -> None:
    """Pass over rows of units or of a survey's questions, keeping the questions as labels."""
    while header.rows < len(rows) and len(header.names) > 1:
        row, below = rows[header.rows], rows[header.rows + 1 :]
        cells = [cell.strip() for cell in row if cell.strip()]
        if not cells:
            break
        if not all(_UNIT.fullmatch(cell) for cell in cells):
            if any(map(_is_value, cells)) or not (
                _imports(below[:1]) or known_names(cells) >= max(2, len(cells) / 3)
            ):
                break
            for name, cell in zip(header.names, row, strict=False):
                if cell.strip() and not meaning(name).question or re.match(r"(?i)q\d+\w*$", name):
                    header.labels[name] = cell
        header.rows += 1
    if extra := header.rows - 1 - (header.index or 0):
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
    names = own_columns(raw)
    first = as_text(raw[names[0]])
    opening = rf"(?i)^(?:{_TOTAL}|{_AVERAGE}):?$"
    # Only rows that open with a blank, a total's label or the header's first name need a look.
    doubtful = raw.filter(
        first.is_null() | first.str.contains(opening) | (first == names[0].strip())
    )
    cells = pl.DataFrame([as_text(doubtful[name]) for name in names])
    lead = cells.select(pl.coalesce(pl.all())).to_series()
    intact = ~doubtful[BROKEN].fill_null(False) if BROKEN in raw else True
    dropped = doubtful[ROW].filter(lead.is_null() & intact).to_list()
    labelled = (lead.str.contains(opening) | (lead == names[0].strip())).fill_null(False)
    for number, row in zip(
        doubtful[ROW].filter(labelled), cells.filter(labelled).rows(), strict=True
    ):
        if _repeats_header(row, names) or _is_total(row, names):
            counts["rows of totals or repeated headers, skipped"] += 1
            dropped.append(number)
    return raw.filter(~pl.col(ROW).is_in(dropped)) if dropped else raw


def _repeats_header(row: Sequence[str | None], names: Sequence[str]) -> bool:
    return all(cell is None or cell == name.strip() for cell, name in zip(row, names, strict=True))


def _is_total(row: Sequence[str | None], names: Sequence[str]) -> bool:
    (name, label), *rest = [(name, cell) for name, cell in zip(names, row, strict=True) if cell]
    numbers = [cell for _, cell in rest]
    if not numbers or not all(re.fullmatch(_NUMBER, cell) for cell in numbers):
        return False
    # A customer may well write "Average" beside three stars.
    written = meaning(name).has("review text title remark") and not meaning(name).has("id date")
    worked_out = any(re.search(r"[.,]\d*[1-46-9]", cell) for cell in numbers)
    return bool(re.match(f"(?i){_TOTAL}", label)) or worked_out or not written
