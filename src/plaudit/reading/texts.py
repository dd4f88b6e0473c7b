"""Which columns hold what the customer wrote, and how they join into one text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.cleaning import clean, without_echo
from plaudit.reading.columns import Column, listing
from plaudit.reading.dates import is_date
from plaudit.reading.limits import MAX_REVIEW_BYTES
from plaudit.reading.names import meaning
from plaudit.reading.table import NoReviewsError, changed, column

_SUBJECT = "outlet product company location"
_KINDS = ("body", "pros", "cons")
_VERSION = "english original"
_ENGLISH = r"(?i).*\b(?:the|and|were|with|very|this|it|not|for|but|good|great|to|of|we)\b.*"
_NAME = r"[!-ɏ]+|(?:[^\sa-z]\S{0,12} ){1,3}[^\sa-z]\S*"
_DISLIKE = re.compile(r"(?i)\b(?:not|n.t|least)\b.{0,12}\blike|\blike\w* (?:the )?least|\bbetter\b")


@dataclass(frozen=True)
class Passage:
    """One part of a review. Its text is the first of ``versions`` that is filled."""

    kind: str  # title, body, pros or cons
    name: str
    versions: tuple[str, ...]


def find_title(columns: Sequence[Column], notes: list[str]) -> Column | None:
    """Pick the review's own title: not a product's, a job's or a person's."""
    titles = [
        c
        for c in columns
        if c.meaning.has("title")
        and c.meaning.only(f"title review text {_VERSION} verdict")
        and (c.words >= 0.5 or not c.examples)
    ]
    for c in [c for c in titles if _in_blocks(c) and not c.meaning.has("review")]:
        titles.remove(c)
        notes.append(f"{c.name!r} repeats like a product's title, so it is not read as text.")
    return min(titles, key=_title_rank, default=None)


def _in_blocks(c: Column) -> bool:
    """Say whether each value fills one long run of rows."""
    return len(c.filled) >= 10 and c.variety <= 0.2 and len(c.filled.rle()) == c.distinct


def _title_rank(c: Column) -> tuple[bool, ...]:
    name = c.meaning
    return not c.examples, name.has(_VERSION), not name.has("review"), "summary" in name.words


def find_bodies(columns: Sequence[Column], title: Column | None, notes: list[str]) -> list[Column]:
    """Pick every column of the customer's prose, by name where names say anything."""
    free = [c for c in columns if c is not title and _may_be_text(c)]
    answers = [c for c in free if _named_text(c) or _asked(c)]
    bodies: list[Column] = []
    # Best first, so that a cleaned or shortened copy gives way to the text that it came from.
    for c in sorted(answers, key=_body_rank):
        if not any(_copies(c, body) or _gives_way(c, body) for body in bodies):
            bodies.append(c)
    if not any(body.examples for body in bodies):
        bodies = _by_values([c for c in free if c not in answers], bool(bodies or title)) or bodies
    if not bodies and not title:
        raise NoReviewsError(
            f"No column looks like review text among {listing(columns)}. "
            "Name it with --text (text= in Python)."
        )
    least = 6 if answers else 4
    unused = [c for c in free if c not in answers + bodies and c.words >= least and c.variety > 0.8]
    if unused:
        notes.append(f"Not read as review text: {listing(unused)}. Name text columns with --text.")
    return sorted(bodies, key=lambda c: (_KINDS.index(_kind(c)), columns.index(c)))


def _may_be_text(c: Column) -> bool:
    name = c.meaning
    if c.series.dtype == pl.Struct:
        return False
    if c.examples and (c.words < 0.5 or _dated(c)):
        return False
    if name.question:
        return not re.search(
            r"(?i)\b(?:your|full|first|last) (?:name|e-?mail|address|phone)", c.label
        )
    if name.has("pros cons") and name.only(f"pros cons review text person {_VERSION}"):
        return True
    replying = name.has("answer") and name.has(f"review {_SUBJECT}")
    to_management = "advice" in name.words
    if replying or name.has("reply") or (name.has("owner") and not to_management):
        return False
    if name.has("person") and meaning(name.words[-1]).has("person") and c.share(_NAME) > 0.7:
        return False  # "review_author", but not "avis client"
    if name.has("person " + _SUBJECT) and not name.has("review") and not _said_by_person(c):
        return False
    return not name.has("title name id date created count aside") or name.only("review text")


def _dated(c: Column) -> bool:
    return not c.meaning.has("text") and sum(map(is_date, c.examples[:9])) > 0.7 * len(
        c.examples[:9]
    )


def _said_by_person(c: Column) -> bool:
    name = c.meaning
    return name.has("text remark answer") and not name.has(_SUBJECT) and c.words >= 3


def _named_text(c: Column) -> bool:
    name = c.meaning
    if not name.has("review text pros cons") or name.question:
        return False
    if name.only(f"review text pros cons person {_VERSION}"):
        # "Bewertung" may hold "4 Sterne", and an empty "likes" says nothing.
        return c.share(r"[\d.,/]+\s*\w{0,9}") < 0.5 and (bool(c.examples) or not name.has("count"))
    return c.words >= 2 and c.variety > 0.3 and not name.has("verdict answer")


def _asked(c: Column) -> bool:
    """Say whether a column holds free answers to a question, rather than ticked choices."""
    asked = c.meaning.question or {"advice", "ended"} & {*c.meaning.words}
    sentences = c.words >= 6 or (c.words >= 2.5 and c.variety > 0.5)
    return bool(asked) and sentences and (c.variety > 0.5 or c.distinct > 12)


def _body_rank(c: Column) -> tuple[bool, bool, int, float]:
    return not c.examples, c.meaning.has(_VERSION), c.meaning.unknown, -c.words


def _gives_way(c: Column, body: Column) -> bool:
    """Say whether a column is a body's translation, or holds names beside the real prose."""
    if _kind(c) != _kind(body):
        return False
    names = not c.meaning.has("text") and c.share(_NAME) > 0.7 >= body.share(_NAME)
    return names or c.meaning.has(_VERSION)


def _copies(c: Column, other: Column) -> bool:
    """Say whether a column mostly repeats another's words, row by row."""
    pairs = pl.DataFrame({"a": c.values, "b": other.values}).drop_nulls().head(50)
    stems = [
        [set(re.findall(r"\b\w{4}", cell[:2000].lower())) for cell in row] for row in pairs.rows()
    ]
    same = sum(bool(a) and len(a & b) >= 0.8 * len(a) for a, b in stems)
    return same > 0.7 * max(len(stems), 1)


def _by_values(columns: Sequence[Column], have_text: bool) -> list[Column]:
    """Pick the prose among columns whose names do not settle it."""
    hinted = [c for c in columns if c.meaning.has("remark") and c.words >= 2]
    if not have_text:
        hinted = hinted or [c for c in columns if c.meaning.has("answer") and c.words >= 2]
    least = 5 if have_text else 1.5 if len(columns) > 1 else 1
    prose = hinted or [
        c for c in columns if c.words >= least and not c.meaning.has("answer rating")
    ]
    prose.sort(key=_weight, reverse=True)
    if len(prose) > 1 and prose[1].words >= 5 and _weight(prose[1]) > _weight(prose[0]) / 3:
        raise InputError(
            f"The review text could be in {listing(prose[:2])}. "
            "Name it with --text, once for each column that the customer wrote."
        )
    return prose[:1]


def _weight(c: Column) -> float:
    return c.words * c.distinct


def _kind(c: Column) -> str:
    name = c.meaning
    dislike = name.has("cons") or bool(_DISLIKE.search(c.label))
    like = name.has("pros") and not re.search(r"(?i)\b(?:would|d)(?: you)? like", c.label)
    if name.has("cons") and like and not name.question:
        return "body"  # "Pros and cons"
    if re.search(r"(?i)\b(?:or|and)\b", c.label) and dislike and like:
        return "body"
    return "cons" if dislike else "pros" if like else "body"


def passages(
    title: Column | None, bodies: Sequence[Column], spare: Sequence[Column], notes: list[str]
) -> tuple[Passage, ...]:
    """Order the chosen columns, each with its English translation among the spare ones."""
    chosen = [("title", title)] * bool(title) + [(_kind(body), body) for body in bodies]
    kinds = [kind for kind, _ in chosen]
    spare = [c for c in spare if c.meaning.has(_VERSION) and c is not title and c not in bodies]
    result = []
    # Columns of one kind stay together, so that one span covers them.
    for kind, c in sorted(chosen, key=lambda pair: kinds.index(pair[0])):
        assert c is not None
        versions = [v for v in spare if _version_of(v, kind)] if kinds.count(kind) == 1 else []
        english = [
            v.name
            for v in versions
            if v.meaning.has("english") and (kind == "title" or v.share(_ENGLISH) >= 0.4)
        ]
        originals = [v.name for v in versions if not v.meaning.has("english")]
        notes += [f"Used the translation in {name!r} where there is one." for name in english[:1]]
        result.append(Passage(kind, c.name, (*english[:1], c.name, *originals[:1])))
    return tuple(result)


def _version_of(c: Column, kind: str) -> bool:
    if kind == "title":
        return (
            c.words >= 1 and c.meaning.has("title") and c.meaning.only(f"title review {_VERSION}")
        )
    return c.words >= 2 and _kind(c) == kind and c.meaning.only(f"review text pros cons {_VERSION}")


def compose(raw: pl.DataFrame, parts: Sequence[Passage]) -> pl.DataFrame:
    """Join the passages into ``text``, with the character spans of the cons and the pros."""
    texts = [_passage(raw, part) for part in parts]
    if parts[0].kind == "title" and texts[0].count():
        for body in texts[1:]:
            texts[0] = without_echo(texts[0], body)
    spans = {
        f"{kind}_{edge}": pl.lit(None, pl.Int64)
        for kind in ("cons", "pros")
        for edge in ("start", "end")
    }
    groups = {
        kind: reduce(_join, (text for _, text in group))
        for kind, group in groupby(zip(parts, texts, strict=True), lambda pair: pair[0].kind)
    }
    start = pl.lit(0, pl.Int64)
    for kind in groups:
        length = pl.col(kind).str.len_chars().cast(pl.Int64)
        if kind in ("cons", "pros"):
            spans[f"{kind}_start"] = pl.when(length.is_not_null()).then(start)
            spans[f"{kind}_end"] = start + length
        start = start + (length + 1).fill_null(0)
    text = reduce(_join, groups.values())
    if (text.str.len_bytes() > MAX_REVIEW_BYTES).any():
        raise InputError(
            f"A review is longer than the limit of {MAX_REVIEW_BYTES // 10**6} MB. "
            "Check the text column, or split the review."
        )
    return pl.DataFrame(groups).with_columns(text=text, **spans).select("text", *spans)


def _passage(raw: pl.DataFrame, part: Passage) -> pl.Series:
    title = part.kind == "title"
    return reduce(_either, (clean(column(raw, name), title=title) for name in part.versions))


def _either(first: pl.Series, second: pl.Series) -> pl.Series:
    return first.zip_with(first.is_not_null(), second)


def _join(first: pl.Series, second: pl.Series) -> pl.Series:
    """Join row by row with a line break, copying only the rows that have both parts."""
    both = first.is_not_null() & second.is_not_null()
    return _either(changed(first, both, lambda heads: heads + "\n" + second.filter(both)), second)
