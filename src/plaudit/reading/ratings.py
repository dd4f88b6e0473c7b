"""Which column is the rating, what its scale is, and what its cells are worth."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.columns import Column, listing
from plaudit.reading.names import fold
from plaudit.reading.table import as_text, map_distinct, nulled

Scale = tuple[float, float]

# Steps of equal size, worst first. Thumbs are the first ladder; the others count from 1.
_LADDERS = [
    "false|no|n|neg|negative|bad|down|thumbs down|not recommended|dislike|unsatisfied|👎|nein|non"
    "|negativ|negatif|negativo, neutral|neu|mixed|neutre|neutro, true|yes|y|pos|positive|good|up"
    "|thumbs up|recommended|like|satisfied|👍|ja|oui|si|positiv|positif|positivo",
    "one, two, three, four, five",
    "terrible, poor, average, very good, excellent",
    "poor, fair, good, very good, excellent",
    "very poor|very bad|terrible|awful|very negative, poor|bad|negative, average|fair|ok|okay"
    "|neutral, good|positive, very good|excellent|great|amazing|very positive",
    "very dissatisfied|extremely dissatisfied|very unsatisfied|very unhappy, dissatisfied"
    "|somewhat dissatisfied|unsatisfied|unhappy, neutral|neither satisfied nor dissatisfied,"
    " satisfied|somewhat satisfied|happy, very satisfied|extremely satisfied|very happy",
]
_WORDS = [
    {
        word: step + 1.0 if index else step / 2
        for step, words in enumerate(ladder.split(", "))
        for word in words.split("|")
    }
    for index, ladder in enumerate(_LADDERS)
]
_NUMBER = r"\d+(?:[.,]\d+)?"
_FRACTION = re.compile(
    rf"({_NUMBER})\s*(?:stars? )?(?:/|out of|of|von|sur|de|su|van|av|af|z|из)\s*(\d+)"
)
_STATED = re.compile(
    r"(?<![\d.])([01])\s*(?:-|–|to|bis)\s*(5|7|10|100)\b|(?:/|out of )\s*(5|10|100)\b"
)
# A failed formula, such as #DIV/0! or Err:502, in any language. Its digits are no rating.
_FORMULA_ERROR = re.compile(r"#.*[!?]|\w+ ?:5\d\d")
_MISSING = {"", "-", "n/a", "na", "nan", "null", "none", "#n/a"}


@dataclass(frozen=True)
class Rating:
    """How to read the rating column. ``given`` means that the user named the scale."""

    name: str
    scale: Scale
    ladder: int | None
    given: bool
    settled: bool  # false while more rows could show another scale

    def read(self, cells: pl.Series, counts: Counter[str]) -> pl.Series:
        """Give ratings on the source's scale, counting the cells that hold none."""
        low, high = self.scale
        if cells.dtype.is_integer():
            values = cells.cast(pl.Float64)
        else:
            values = map_distinct(as_text(cells), self._value, pl.Float64)
        lost = as_text(cells.filter(values.is_null())).drop_nulls()
        counts["ratings that could not be read, left empty"] += int(
            (~lost.str.to_lowercase().is_in(_MISSING)).sum()
        )
        outside = ~values.is_between(low, high).fill_null(True)
        unrated = self.scale == (1, 5) and values.filter(outside).is_in([0.0, -1.0]).all()
        if outside.any() and not (self.given or unrated):
            raise InputError(
                f"{self.name!r} holds {values.filter(outside)[0]:g}, off the scale "
                f"{low:g}-{high:g} that its other values suggest. "
                "Name the scale with --scale, such as --scale 0-10."
            )
        counts[f"ratings off the scale {low:g}-{high:g}, read as not rated"] += int(outside.sum())
        return nulled(values, outside)

    def _value(self, cell: str) -> float | None:
        value, out_of = _parse(cell, self.ladder)
        if value is not None and out_of and out_of != self.scale[1] and value <= out_of:
            return max(value * self.scale[1] / out_of, self.scale[0])
        return value


@lru_cache(maxsize=4096)
def _parse(cell: str, ladder: int | None = None) -> tuple[float | None, float | None]:
    """Give a cell's number, and what it is out of where the cell says so."""
    text = fold(cell[:80]).strip(" .")
    if _FORMULA_ERROR.fullmatch(text):
        return None, None
    if ladder is not None and (word := _word(text)) in _WORDS[ladder]:
        return _WORDS[ladder][word], None
    if stars := re.fullmatch(r"([★⭐*]+)(1⁄2)?([☆]*)", re.sub("[ \ufe0f]", "", text)):
        return len(stars[1]) + bool(stars[2]) / 2, None
    if reverse := re.fullmatch(rf"(\d+)つ星のうち\s*({_NUMBER})", text):
        return float(reverse[2].replace(",", ".")), float(reverse[1])
    numbers = re.findall(_NUMBER, text)
    if len(numbers) == 2 and (fraction := _FRACTION.search(text)):
        return float(fraction[1].replace(",", ".")), float(fraction[2])
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        labelled = re.match(rf"(?:\D{{0,16}}|\D+ [(]){_NUMBER}(?!\w*_)\D{{0,32}}$", text)
        if not labelled or len(cell) > 48:
            return None, None
        return float(numbers[0].replace(",", ".")), 100.0 if "%" in text else None
    return value if math.isfinite(value) else None, None


def _word(text: str) -> str:
    return re.sub(r" stars?$", "", re.sub(r"[_\s-]+", " ", text))


def _ladder(c: Column) -> int | None:
    """Pick the set of words that covers most of the column, if any does."""
    words = [_word(fold(cell[:80]).strip(" .")) for cell in c.examples]
    covered = [sum(word in ladder for word in words) for ladder in _WORDS]
    numbers = sum(word[:1].isdigit() for word in words)
    # Ladders from 1 to 5 can share a column with numbers; a stray "Like" among stars is no thumb.
    covered[0] *= covered[0] > numbers
    return covered.index(max(covered)) if max(covered) > 0.2 * len(words) else None


def _values(c: Column) -> list[float]:
    ladder = _ladder(c)
    return [value for cell in c.examples if (value := _parse(cell, ladder)[0]) is not None]


def find_rating(
    columns: Sequence[Column], entity: Column | None, *, by_values: bool, notes: list[str]
) -> Column | None:
    """Pick the review's overall rating: not a sub-score, a vote count or the place's average."""
    ranked = {c: rank for c in columns if (rank := _rank(c))}
    # A column that is fixed for each place describes the place.
    varied = {c: rank for c, rank in ranked.items() if not (entity and c.follows(entity))}
    if any(rank >= 4 for rank in varied.values()):
        ranked = varied
    best = [c for c, rank in ranked.items() if rank == max(ranked.values())]
    if not best and by_values:
        best = [c for c in columns if _looks_rated(c)]
        notes += [f"Took {c.name!r} for the rating, by its values alone." for c in best[:1]]
    if any(_values(c) != _values(best[0]) for c in best[1:]):
        raise InputError(
            f"The rating could be {listing(best)}. "
            "Name it with --rating (rating= in Python), or pass --rating none."
        )
    if not best and (
        unread := [
            c for c in columns if c.meaning.has("rating") and c.meaning.only("rating overall")
        ]
    ):
        notes.append(f"Found no usable ratings in {listing(unread)}.")
    return best[0] if best else None


def _rank(c: Column) -> int:
    """Say how surely a column is the rating; 0 if it is not."""
    name = c.meaning
    bare = name.only("overall review") and name.has("overall review") and c.words < 3
    if not (name.has("rating verdict") or bare):
        return 0
    plain = name.only("rating review overall person" + " verdict" * name.has("rating"))
    aside = (
        "group" in name.words
        or name.has("aggregate id reply owner")
        or name.has("count date aside")
    )
    if aside and not plain and ("group" in name.words or not name.question):
        return 0
    if not c.examples:
        return int(plain and name.has("rating"))
    values = _values(c)
    worded = _ladder(c) is not None
    if len(values) < (0.2 if worded else 0.5) * len(c.examples):
        return 0
    if max(map(abs, values)) <= 1 and len(set(values)) > 3:
        return 0  # a model's score
    if name.has("overall") and (plain or name.question or "experience" in name.words):
        return 6
    if plain and name.has("rating"):
        return 5 if name.has("review person") else 4
    if "nps" in name.words or (name.has("verdict") and (name.question or max(values) > 5)):
        return 4 if not worded and max(values) <= 10 else 2
    if name.has("rating"):
        return 3 if max(values) <= 100 else 0
    return 2 if name.only("verdict review") and max(values) <= 10 else 0


def _looks_rated(c: Column) -> bool:
    values = _values(c)
    if c.meaning.concepts or len(values) < 0.8 * len(c.examples) or len(set(values)) < 2:
        return False
    counting = len(values) > 2 and values == sorted(set(values))
    return min(values) >= 0 and max(values) <= 10 and not counting and c.words < 5


def parse_scale(scale: str | Sequence[float]) -> Scale:
    """Read a scale written as "1-10" or (1, 10)."""
    try:
        ends = (
            re.split(r"(?<=\d)\s*(?:-|–|to|\.\.|,|:)", scale) if isinstance(scale, str) else scale
        )
        low, high = map(float, ends)
    except (TypeError, ValueError):
        low = high = 0
    if not (low < high and math.isfinite(high - low)):
        raise InputError(
            f"--scale takes the lowest and highest rating, such as 1-10, not {scale!r}."
        )
    return low, high


def rating_rule(c: Column, scale: Scale | None, notes: list[str]) -> Rating:
    """Work out the scale from the option, the cells, the column's name or the values' range."""
    ladder = _ladder(c)
    cells = c.filled.value_counts(name="\0rows").head(2000)
    parsed = [(*_parse(cell, ladder), rows) for cell, rows in cells.rows()]
    seen: Counter[float] = Counter()
    for value, _, rows in parsed:
        seen.update({} if value is None else {value: rows})
    if len(c.filled) and not seen:
        raise InputError(f"{c.name!r} holds no ratings. Name another column with --rating.")
    out_of = {top for _, top, _ in parsed if top}
    if scale:
        inside = sum(rows for value, rows in seen.items() if scale[0] <= value <= scale[1])
        if inside < seen.total() / 2 and not out_of:
            raise InputError(
                f"{c.name!r} runs from {min(seen):g} to {max(seen):g}, which does not fit "
                f"--scale {scale[0]:g}-{scale[1]:g}."
            )
        return Rating(c.name, scale, ladder, given=True, settled=True)
    stated = _STATED.search(c.label.replace("_", " "))
    if ladder is not None:
        scale = (1, 5) if ladder else (0, 1)
    elif stated and stated[1]:
        scale = (int(stated[1]), int(stated[2]))
    elif out_of or stated:
        top = max(out_of) if out_of else int(stated[3] if stated else 5)
        scale = (0 if top == 100 or (0 in seen and top != 5) else 1, top)
        if len(out_of) > 1:
            notes.append(f"Ratings on several scales were brought to {scale[0]:g}-{top:g}.")
    if scale:
        return Rating(c.name, scale, ladder, given=False, settled=True)
    scale = _scale_of(c, seen)
    if seen and not {*scale} <= {*seen}:
        notes.append(
            f"Ratings run from {min(seen):g} to {max(seen):g}; took the scale for "
            f"{scale[0]:g}-{scale[1]:g}. Name another with --scale."
        )
    return Rating(c.name, scale, ladder, given=False, settled={*scale} <= {*seen} and len(seen) > 2)


def _scale_of(c: Column, seen: Counter[float]) -> Scale:
    if not seen:
        return 1, 5
    low, high, rows = min(seen), max(seen), seen.total()
    name = c.meaning
    starred = bool({"star", "stars", "sterne", "etoiles", "estrellas"} & {*name.words})
    nps = "nps" in name.words or (name.has("verdict") and bool(re.search("(?i)likel", c.label)))
    # A stray 55 among stars is a slip of the finger, not a scale of 100.
    stray = any(
        high > top and sum(n for value, n in seen.items() if value > top) < share * rows
        for top, share in ((5, 0.02), (10, 0.5))
    )
    if low >= 0 and high <= 10 and nps and high > 1:
        return 0, 10
    if high <= 1 and low >= -1 and (low < 1 or not name.has("rating")):
        return -1 if low < 0 else 0, 1
    if low == 0 and high in (2, 4) and not starred:
        return 0, high
    if low >= -1 and high <= 5 and (high > 3 or name.has("rating") or rows < 30):
        return 1, 5
    if low >= 0 and not stray and high > 5:
        if high <= 10 and (high > 7 or rows < 30):
            return 0 if low < 1 else 1, 10
        if {*seen} <= {10, 20, 30, 40, 50}:
            return 10, 50
        if 20 < high <= 100:
            return 0, 100
    raise InputError(
        f"{c.name!r} runs from {low:g} to {high:g}, which fits no usual scale for sure. "
        "Name it with --scale, such as --scale 1-5, or name another column with --rating."
    )
