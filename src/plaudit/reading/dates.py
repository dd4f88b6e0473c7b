"""Which column is the day a review was written, and how its cells are spelt."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.columns import Column, listing
from plaudit.reading.names import fold
from plaudit.reading.table import as_text, map_distinct, nulled

ORDERS = ("dmy", "mdy")

_MONTH_NAMES = """
january jan januar janvier janv enero ene gennaio gen janeiro januari janner stycznia января
february feb februar fevrier fevr fev febrero febbraio fevereiro februari lutego февраля
march mar marz mrz mars marzo marco maart mrt marts marca марта
april apr avril avr abril abr aprile kwietnia апреля
may mai mayo maggio mag maio mei maj maja мая
june jun juni juin junio giugno giu junho czerwca июня
july jul juli juillet juil julio luglio lug julho lipca июля
august aug aout agosto ago augustus augusti sierpnia августа
september sep sept septembre septiembre settembre set setembro wrzesnia сентября
october oct oktober okt octobre octubre ottobre ott outubro out pazdziernika октября
november nov novembre noviembre novembro listopada ноября
december dec dezember dez decembre diciembre dic dicembre dezembro grudnia декабря
"""
_MONTHS = {
    name: month for month, line in enumerate(_MONTH_NAMES.split("\n")) for name in line.split()
}
_CLOCK = (
    r"(?i)T?\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|GMT|UTC)? ?[+-]\d\d:?\d\d)?"
)
_ISO = r"^(\d{4}-\d\d-\d\d)(?:\D|$)"
_NUMERIC = re.compile(r"(?<!\d)(\d{1,2})([./ -]) ?(\d{1,2})[./ ,-]+(\d{4}|\d\d)(?!\d)")
_YEAR_FIRST = re.compile(
    r"(?<!\d)(\d{4}) ?[^\s\da-z]+ ?(\d{1,2})(?!\d)(?: ?[^\s\da-z]+ ?(\d{1,2})(?!\d))?"
)
_FIRST_DAY, _LAST_DAY = date(1971, 1, 1), date(2100, 1, 1)

Readings = tuple[date | None, date | None]  # day first, month first


@dataclass(frozen=True)
class Dates:
    """How to read the date column. ``given`` means that the user named the order."""

    name: str
    order: str | None
    given: bool

    def read(self, cells: pl.Series, counts: Counter[str]) -> pl.Series:
        """Give the day as written, counting the cells that hold none."""
        if cells.dtype == pl.Date or cells.dtype == pl.Datetime:
            return cells.dt.date()
        text = as_text(cells)
        days = text.str.extract(_ISO).str.to_date("%Y-%m-%d", strict=False)
        if days.count() < text.count():
            rest = _without_clock(nulled(text, days.is_not_null()))
            days = days.zip_with(days.is_not_null(), map_distinct(rest, self._day, pl.Date))
        # Systems write the first day of their calendar where a date is unknown.
        days = nulled(days, ~days.is_between(_FIRST_DAY, _LAST_DAY))
        counts["dates that could not be read, left empty"] += text.count() - days.count()
        return days

    def _day(self, cell: str) -> date | None:
        readings = _readings(cell)
        if self.order:
            day = readings[ORDERS.index(self.order)]
            if day or self.given or not any(readings):
                return day
            raise InputError(
                f"{self.name!r} holds {cell.strip()!r}, though its other dates are in the order "
                f"{self.order}. Name the order with --date-order dmy or --date-order mdy."
            )
        if _either(readings):
            raise _ambiguous(self.name, cell)
        return readings[0] or readings[1]


def _without_clock(text: pl.Series) -> pl.Series:
    return text.str.head(120).str.replace(_CLOCK, " ")


def _either(readings: Readings) -> bool:
    return all(readings) and readings[0] != readings[1]


def _ambiguous(name: str, cell: str) -> InputError:
    return InputError(
        f"Dates in {name!r}, such as {cell.strip()!r}, could be day first or month first. "
        "Say which with --date-order dmy or --date-order mdy (date_order= in Python)."
    )


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year if year > 99 else year + (2000 if year < 70 else 1900), month, day)
    except ValueError:
        return None


@lru_cache(maxsize=16384)
def _readings(cell: str) -> Readings:
    text = fold(cell).strip()
    day = None
    if counted := re.fullmatch(
        r"(?:/date\()?(\d{5,19}(?:[.,]\d+)?(?:e\+?\d\d?)?)(?:[-+\d]*\)/)?", text
    ):
        day = _from_number(float(counted[1].replace(",", ".")))
    elif months := [_MONTHS[word] for word in re.findall(r"[^\W\d]+", text) if word in _MONTHS]:
        numbers = [int(number) for number in re.findall(r"\d+", text)]
        years, days = [n for n in numbers if 1900 < n < 2200], [n for n in numbers if n < 100]
        if years or len(days) == 2:
            day = _date(years[0] if years else days[1], months[-1], days[0] if days else 1)
    elif numeric := _NUMERIC.search(text):
        first, second, year = int(numeric[1]), int(numeric[3]), int(numeric[4])
        return _date(year, second, first), _date(year, first, second)
    elif ordered := _YEAR_FIRST.search(text):
        day = _date(int(ordered[1]), int(ordered[2]), int(ordered[3] or 1))
    return day, day


def _from_number(number: float) -> date | None:
    """Read a spreadsheet's day number, 20240131, or the time since 1970 in any usual unit."""
    if 25_569 < number < 73_000:
        return date(1899, 12, 30) + timedelta(days=int(number))
    for digits in (int(number), int(number) // 10**6):
        if 19_700_000 < digits < 21_000_000:
            return _date(digits // 10_000, digits // 100 % 100, digits % 100)
    for unit in (1, 1e3, 1e6, 1e9):
        if 3e8 < number / unit < 4e9:
            return date(1970, 1, 1) + timedelta(seconds=number / unit)
    return None


def is_date(cell: str) -> bool:
    """Say whether a cell is a date and little else."""
    bare = re.sub(_CLOCK, " ", cell[:120])
    return len(bare) < 64 and any(char.isdigit() for char in bare) and any(_readings(bare))


def find_dates(columns: Sequence[Column], notes: list[str]) -> list[Column]:
    """Pick the columns that best say when the review was written, not edited or answered."""
    ranked = {c: rank for c in columns if (rank := _rank(c))}
    best = [c for c, rank in ranked.items() if rank == max(ranked.values())]
    if not best and (unread := [c for c in columns if _plainly_date(c)]):
        notes.append(f"Found no usable dates in {listing(unread)}.")
    # A spelt date is the day as written; a count of seconds gives the day in UTC.
    fullest = max((len(c.filled) for c in best), default=0)
    return sorted(best, key=lambda c: (len(c.filled) < 0.9 * fullest, c.share(r"[\d.]+") > 0.5))


def _plainly_date(c: Column) -> bool:
    return c.meaning.has("date") and c.meaning.only("date created review")


def _rank(c: Column) -> int:
    name = c.meaning
    own = name.has("created") and not name.has("review")
    if name.has("reply owner aside id") or (
        name.has("answer") and name.has("review company outlet")
    ):
        return 0
    if name.has("person product outlet company") and (own or not name.has("review date")):
        return 0
    dated = name.has("date created") or name.words[-1:] in (("at",), ("on",))
    if not c.examples:
        return int(_plainly_date(c))
    if not dated and (c.share(r"[\d.,-]+") > c.share(r"\d+[.-]\d+[.-].*") or c.words > 8):
        return 0
    if sum(map(is_date, c.examples[:40])) < (0.3 if dated else 0.8) * len(c.examples[:40]):
        return 0
    if name.has("other_date person product answer"):
        return 2
    return 5 if name.has("created review") else 4 if dated else 3


def date_rule(candidates: Sequence[Column], order: str | None, notes: list[str]) -> Dates:
    """Read the first candidate whose order of day and month is known."""
    c, *others = candidates
    spelt = c.filled.filter(~c.filled.str.contains(_ISO) & ~c.filled.str.contains(r"^\d+$"))
    readings = {cell: _readings(cell) for cell in _without_clock(spelt).unique(maintain_order=True)}
    proofs = {
        ORDERS[both.index(day)]: cell.strip()
        for cell, both in readings.items()
        if not all(both) and (day := both[0] or both[1])
    }
    doubtful = [cell for cell, both in readings.items() if _either(both)]
    if order and proofs and order not in proofs:
        raise InputError(
            f"{c.name!r} holds {min(proofs.values())!r}, which is not in the order {order}."
        )
    if order or len(proofs) == 1 or not (doubtful or proofs):
        read = [cell for cell, both in readings.items() if any(both)]
        if read and all(re.fullmatch(r"\D*\d{4}(?:\D\d\d?)?\D*", cell) for cell in read):
            notes.append(f"{c.name!r} gives only months; each date is the first of its month.")
        return Dates(c.name, order or next(iter(proofs), None), given=bool(order))
    if others:
        return date_rule(others, order, notes)
    if proofs:
        raise InputError(
            f"{c.name!r} mixes day first ({proofs['dmy']!r}) with month first ({proofs['mdy']!r}). "
            "Name the order with --date-order; dates that do not fit it are left empty."
        )
    if all((found := _NUMERIC.search(cell)) and found[2] == "." for cell in doubtful):
        notes.append("Dates with dots were read day first. Change that with --date-order mdy.")
        return Dates(c.name, "dmy", given=False)
    raise _ambiguous(c.name, doubtful[0])
