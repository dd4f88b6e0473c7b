"""The evidence on one column of a sample: what its name means and what its values look like."""

import re
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.names import fold, meaning
from plaudit.reading.table import as_text

_EXAMPLES = 200
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_NOT_PROSE = re.compile(
    r"[\W\d_]*$|(?:https?://|www\.)\S+$|\S+@\S+$|\{\s*[\"']|\[\s*[{\]]|(?i:true|false)$"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\S+ ?\w*$|[!-~]*(?:\d[A-Za-z_-]|[A-Za-z_-]\d)[!-~]*$"
)


class Column:
    """A column of the sample. ``label`` is a fuller name, such as a survey's question."""

    def __init__(self, series: pl.Series, label: str | None = None) -> None:
        self.name = series.name
        self.label = label or series.name
        self.meaning = meaning(self.label)
        self.series = series

    @cached_property
    def values(self) -> pl.Series:
        """Every value as text, row for row."""
        return as_text(self.series)

    @cached_property
    def filled(self) -> pl.Series:
        """The values that are not blank."""
        return self.values.drop_nulls()

    @cached_property
    def examples(self) -> list[str]:
        """The openings of a few values, spread over the sample."""
        return self.filled.gather_every(len(self.filled) // _EXAMPLES + 1).str.head(400).to_list()

    @cached_property
    def distinct(self) -> int:
        """How many different values there are."""
        return self.filled.n_unique()

    @property
    def variety(self) -> float:
        """Different values over values: 1 if none repeats."""
        return self.distinct / max(len(self.filled), 1)

    @cached_property
    def words(self) -> float:
        """Mean words of prose a value. Numbers, links and codes have none."""
        counts = [
            0 if _NOT_PROSE.match(value) else len(value.split()) + len(_UNSPACED.findall(value)) / 2
            for value in self.examples
        ]
        return sum(counts) / max(len(counts), 1)

    def share(self, pattern: str) -> float:
        """Give the share of values that match a pattern in full."""
        matches = sum(bool(re.fullmatch(pattern, value, re.DOTALL)) for value in self.examples)
        return matches / max(len(self.examples), 1)

    def pairs(self, other: "Column") -> int:
        """Count the different pairs of values, in the rows where this column is filled."""
        both = pl.DataFrame({"own": self.values, "other": other.values})
        return both.drop_nulls("own").n_unique()

    def follows(self, other: "Column") -> bool:
        """Say whether the other column repeats, and all but fixes this one's value."""
        repeats = len(other.filled) - other.distinct
        return repeats > 0 and other.pairs(self) - other.distinct <= repeats // 50


def named(columns: Sequence[Column], name: str, option: str) -> Column:
    """Find the column that an option names, forgiving letter case and spaces."""
    exact = [column for column in columns if column.name == name]
    wanted = fold(name).strip()
    loose = [c for c in columns if wanted in (fold(c.name).strip(), fold(c.label).strip())]
    if not (exact or loose):
        raise InputError(f"There is no column {name!r} for --{option}; found {listing(columns)}.")
    return (exact or loose)[0]


def listing(columns: Sequence[Column]) -> str:
    """Quote columns' names for a message."""
    names = ", ".join(repr(column.name[:80]) for column in columns[:40])
    return names + (", ..." if len(columns) > 40 else "")
