"""Which columns say what was reviewed, who wrote the review, and which review it is."""

import re
from collections.abc import Sequence

import polars as pl

from plaudit.reading.columns import Column
from plaudit.reading.table import as_text, by_distinct, changed, nulled

_SUBJECTS = ("outlet", "product", "company", "location")
_SUBJECT = " ".join(_SUBJECTS)
_ANONYMOUS = r"(?i)^(?:anonym\w*|a google user|(?:amazon|kindle|verified) \w+|guest|customer|n/?a)$"


def find_entity(columns: Sequence[Column]) -> Column | None:
    """Pick the place or product: its id where there is one, else its name."""
    candidates = [c for c in columns if _names_subject(c)] or _bare_names(columns)
    strong = [c for c in candidates if not _bare_location(c)]

    return min(strong or [c for c in candidates if not _home_town(c)], key=_rank, default=None)


def _rank(c: Column) -> tuple[int, ...]:
    """Prefer a column that is filled and varies, then a branch to a product to a company."""
    name = c.meaning
    sparse = len(c.filled) < len(c.series) / 2
    kind = 0 if name.has("outlet location") else 1 if name.has("product") else 2
    # A stock code tells a product's sizes and colours apart, so it comes after the product's id.
    key = 0 if name.has("id") else 1 if name.has("code") else 2
    return sparse, c.distinct < 2, name.unknown > 0, kind, key, len(name.words)


def _names_subject(c: Column) -> bool:
    name = c.meaning
    if not name.has(_SUBJECT) or not c.examples or c.share("(?i)true|false|yes|no") > 0.5:
        return False
    if name.question:
        return (
            bool(re.match(r"(?i)(?:at )?wh(?:ich|at) \w+ (?:did|do)\b", c.label))
            and c.variety < 0.8
        )
    if name.has("person") or c.share(r"-?\d+[.,]\d*[1-9]\d*") > 0.2:
        return False
    if "page" in name.words and not {"id", "name"} & {*name.words}:
        return False  # a scraper's page number
    if name.only(f"{_SUBJECT} id name"):
        # Hotels' sub-scores are called "location" and "business" too.
        scored = not name.has("id name outlet product") and c.share(r"-?\d\d?(?:[.,]\d+)?") > 0.9
        return not scored
    other = "rating verdict count aggregate date aside review text remark reply answer owner"
    return name.has("id name") and not name.has(other)


def _bare_location(c: Column) -> bool:
    return c.meaning.only("location")


def _home_town(c: Column) -> bool:
    """Say whether a bare "location" is where each reviewer lives."""
    codes = c.share(r"[A-Z]{2}|United \w+|USA") > 0.5
    return codes or (c.variety > 0.5 and (c.share(".+, .+") > 0.5 or len(c.filled) >= 20))


def _bare_names(columns: Sequence[Column]) -> list[Column]:
    """A repeating "name" is the place's if the reviewer has a column, or it is no person's."""
    has_author = any(c.meaning.has("person") and _is_author(c) for c in columns)
    return [
        c
        for c in columns
        if _bare_name(c) and not c.meaning.has("title") and c.variety <= 0.7 and c.words >= 1
        if has_author or c.words >= 4
    ]


def _bare_name(c: Column) -> bool:
    return c.meaning.has("name") and c.meaning.only("name") and "first" not in c.meaning.words


def find_entity_name(columns: Sequence[Column], entity: Column) -> Column | None:
    """Pick the name to show for an id: a column of names that the id fixes."""
    if entity.meaning.has("name") and not entity.meaning.has("id"):
        return None
    kinds = " ".join(s for s in _SUBJECTS if entity.meaning.has(s))

    def fits(c: Column) -> bool:
        if c is entity or not c.examples or c.meaning.has("id code person"):
            return False
        if c.meaning.has(kinds) and c.meaning.only(f"{kinds} name"):
            named = c.meaning.has("name") or c.words >= 1
            return named and entity.pairs(c) <= 1.2 * entity.distinct + 1
        plain = _bare_name(c) or (_names_subject(c) and c.meaning.has("name"))
        return plain and c.follows(entity) and c.distinct >= entity.distinct / 2

    def rank(c: Column) -> tuple[bool, bool]:
        return bool({"handle", "slug"} & {*c.meaning.words}), not c.meaning.has(kinds)

    return min(filter(fits, columns), key=rank, default=None)


def find_author(columns: Sequence[Column]) -> Column | None:
    """Pick what tells reviewers apart: an id before a name."""
    authors = [c for c in columns if c.examples and _is_author(c)]
    return min(
        authors, key=lambda c: (not c.meaning.has("person"), not c.meaning.has("id")), default=None
    )


def _is_author(c: Column) -> bool:
    name = c.meaning
    if {"first", "last"} & {*name.words}:
        return False
    if name.has("person"):
        return name.only("person name id review verdict") and not name.has("count")
    return _bare_name(c) and not name.has("title") and c.words >= 0.5


def find_source_id(columns: Sequence[Column], text: Column) -> Column | None:
    """Pick an id that belongs to one review, in this export and in any other."""
    ids = [c for c in columns if c.examples and _names_review(c) and _identifies(c, text)]
    return min(
        ids,
        key=lambda c: (not c.meaning.has("review answer"), not c.meaning.has("id")),
        default=None,
    )


def _names_review(c: Column) -> bool:
    name = c.meaning
    if name.has("id") and name.only("id review answer text"):
        return not name.has("count") and (
            name.has("review answer text") or "id" in name.words or "uuid" in name.words
        )
    return _bare_name(c) and c.share(r"\S+/reviews/\S+") == 1


def _identifies(c: Column, text: Column) -> bool:
    pairs = c.pairs(text)
    named = c.meaning.has("review answer")
    # An edited review comes again under its id, but an id that covers many texts is no review's.
    if c.distinct < (0.8 if named else 0.98) * pairs:
        return False
    numbers = c.filled.cast(pl.Int64, strict=False)
    counter = not numbers.null_count() and (numbers <= (1 if named else 1000)).any()
    return not counter or (c.distinct == pairs and c.variety < 1)


def _key(cells: pl.Series) -> pl.Series:
    """Spell a value the same way whichever system stored it."""
    text = as_text(cells)
    if cells.dtype.is_numeric() or not text.count():
        return text
    text = changed(text, text.str.contains(r"^\d+\.0$"), lambda whole: whole.str.head(-2))
    accented = text.str.len_bytes() > text.str.len_chars()
    return changed(text, accented, lambda names: names.str.normalize("NFC"))


def read_source_ids(cells: pl.Series) -> pl.Series:
    """Give ids as text, leaving out fillers and numbers that rounding has made collide."""
    if cells.dtype.is_float():
        cells = nulled(cells, cells.abs() >= 2**53)
    ids = _key(cells)
    useless = r"(?i)^(?:\d(?:[.,]\d+)?e\+\d+|\d{15}0{4,}|-|#?n/?a|nan|null|none|#name\?)$"
    return nulled(ids, ids.str.contains(useless))


def read_authors(cells: pl.Series) -> pl.Series:
    """Give authors as text, leaving out the names that sites give to everyone."""
    authors = _key(cells)
    return nulled(authors, authors.str.contains(_ANONYMOUS))


def read_entities(cells: pl.Series, spellings: dict[str, str]) -> pl.Series:
    """Give places as text, with one spelling for each."""

    def spelt(distinct: pl.Series) -> pl.Series:
        names = _key(distinct)
        if not spellings:
            return names
        return _loosely(names).replace_strict(spellings, default=names, return_dtype=pl.String)

    return by_distinct(cells, spelt)


def usual_spellings(entity: Column) -> dict[str, str]:
    """Map typed names that differ only in case or spacing to their commonest spelling."""
    if entity.meaning.has("id code") or entity.words < 0.5:
        return {}
    names = read_entities(entity.filled, {}).alias("name").value_counts()
    names = names.with_columns(key=_loosely(names["name"])).sort(
        "count", "name", descending=[False, True]
    )
    return dict(names.filter(pl.col("key").is_duplicated()).select("key", "name").rows())


def _loosely(names: pl.Series) -> pl.Series:
    spaced = names.str.normalize("NFKC").str.replace_all(r"\s+", " ")
    return spaced.str.to_lowercase().str.strip_chars_end(".")
