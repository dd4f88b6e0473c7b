"""A layout: the role of each column in an export, and the rule that reads it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from plaudit.errors import InputError
from plaudit.reading import identities
from plaudit.reading.columns import Column, named
from plaudit.reading.dates import ORDERS, Dates, date_rule, find_dates
from plaudit.reading.ratings import Rating, find_rating, parse_scale, rating_rule
from plaudit.reading.table import BROKEN, as_text, column, flatten, own_columns
from plaudit.reading.texts import Passage, compose, find_bodies, find_title, passages

SCHEMA = pl.Schema(
    {
        "review": pl.Int64,
        "source_file": pl.String,
        "source_row": pl.Int64,
        "source_id": pl.String,
        "text": pl.String,
        "rating": pl.Float64,
        "stars": pl.Float64,
        "date": pl.Date,
        "entity": pl.String,
        "entity_name": pl.String,
        "author": pl.String,
        "unreadable": pl.Boolean,
        "cons_start": pl.Int64,
        "cons_end": pl.Int64,
        "pros_start": pl.Int64,
        "pros_end": pl.Int64,
    }
)


@dataclass(frozen=True)
class Layout:
    """How to turn one kind of export into reviews. It holds no rows, and it pickles.

    ``keep`` maps each kept column's name in the review frame to its name in the export.
    """

    passages: tuple[Passage, ...]
    rating: Rating | None = None
    dates: Dates | None = None
    entity: str | None = None
    entity_name: str | None = None
    author: str | None = None
    source_id: str | None = None
    keep: dict[str, str] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict, compare=False)
    text_given: bool = False
    assumed: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The export's columns that `apply` reads; fields of structs have dotted names."""
        names = [name for passage in self.passages for name in passage.versions]
        names += [rule.name for rule in (self.rating, self.dates) if rule]
        roles = (self.entity, self.entity_name, self.author, self.source_id)
        return list(dict.fromkeys([*names, *filter(None, roles), *self.keep.values()]))

    def describe(self) -> dict[str, Any]:
        """Give the columns' roles and what was assumed, ready for JSON."""
        scale = self.rating and [int(end) if end == int(end) else end for end in self.rating.scale]
        roles = {
            "text": [part.name for part in self.passages if part.kind != "title"],
            "title": next((part.name for part in self.passages if part.kind == "title"), None),
            "rating": self.rating and self.rating.name,
            "scale": scale,
            "date": self.dates and self.dates.name,
            "entity": self.entity,
            "entity_name": self.entity_name,
            "source_id": self.source_id,
        }
        return {"roles": roles, "assumed": list(self.assumed)}

    def apply(self, raw: pl.DataFrame, counts: Counter[str] | None = None) -> pl.DataFrame:
        """Give a review for each raw row, less ``review``, ``source_file`` and ``source_row``.

        A rating or date that contradicts the layout raises `InputError`. Cells that hold no
        rating or date at all become null, and are tallied in ``counts`` by what befell them.
        """
        counts = Counter() if counts is None else counts
        raw = flatten(raw)
        kept = [column(raw, name).alias(alias) for alias, name in self.keep.items()]
        broken = (
            raw[BROKEN] if BROKEN in raw else column(raw, None).cast(pl.Boolean).fill_null(False)
        )
        if broken.any():
            # Cells of a broken row may sit in the wrong columns, so none of them is trusted.
            raw = raw.select(pl.when(~broken.fill_null(False)).then(pl.all()).name.keep())
        rating = date = stars = column(raw, None)
        if self.rating:
            low, high = self.rating.scale
            rating = self.rating.read(column(raw, self.rating.name), counts)
            stars = 1 + 4 * (rating - low) / (high - low)
        if self.dates:
            date = self.dates.read(column(raw, self.dates.name), counts)
        reviews = compose(raw, self.passages).with_columns(
            source_id=identities.read_source_ids(column(raw, self.source_id)),
            rating=rating.cast(pl.Float64),
            stars=stars.cast(pl.Float64),
            date=date.cast(pl.Date),
            entity=identities.read_entities(column(raw, self.entity), self.spellings),
            entity_name=as_text(column(raw, self.entity_name)),
            author=identities.read_authors(column(raw, self.author)),
            unreadable=pl.lit(broken).fill_null(pl.col("text").is_null() & rating.is_null()),
        )
        counts["rows that could not be parsed"] += int(reviews["unreadable"].sum())
        garbled = reviews["text"].str.contains("\ufffd", literal=True)
        counts["reviews with characters that could not be decoded"] += int(garbled.sum())
        return reviews.select(SCHEMA.names()[3:]).hstack(kept)


def detect_layout(
    sample: pl.DataFrame,
    *,
    text: str | Sequence[str] | None = None,
    title: str | None = None,
    rating: str | None = None,
    scale: str | Sequence[float] | None = None,
    date: str | None = None,
    date_order: str | None = None,
    entity: str | None = None,
    keep: str | Sequence[str] | None = (),
    labels: Mapping[str, str] | None = None,
) -> Layout:
    """Work out each column's role from a sample's names and values.

    The options are those of `read`. ``labels`` gives columns a fuller name to judge them by,
    such as the question behind a survey's "Q2".

    Examples
    --------
    >>> sample = pl.DataFrame({"Comment": ["Cold soup.", "Fine wine."], "Score": ["2/10", "9/10"]})
    >>> detect_layout(sample).apply(sample)["rating"].to_list()
    [2.0, 9.0]
    """
    if date_order not in (None, *ORDERS):
        raise InputError(f"--date-order takes dmy or mdy, not {date_order!r}.")
    sample = flatten(sample)
    columns = [Column(sample[name], (labels or {}).get(name)) for name in own_columns(sample)]
    notes: list[str] = []
    options = {"title": title, "rating": rating, "date": date, "entity": entity}
    chosen = {
        role: None if name.lower() == "none" and name not in sample else named(columns, name, role)
        for role, name in options.items()
        if name is not None
    }
    bodies = [named(columns, name, "text") for name in dict.fromkeys(listed(text))]
    kept = {name: named(columns, name, "keep") for name in listed(keep)}
    free = [c for c in columns if c not in [*chosen.values(), *bodies]]

    def settle(role: str, found: Column | None) -> Column | None:
        """Take a column out of the running for the roles that follow."""
        if found in free:
            free.remove(found)
        return chosen.setdefault(role, found)

    place = (
        chosen["entity"] if "entity" in chosen else settle("entity", identities.find_entity(free))
    )
    place_name = settle("entity_name", place and identities.find_entity_name(free, place))
    # A kept column is someone's label, unless its name says outright that it is the review.
    wordy = [c for c in free if c not in kept.values() or _plainly_text(c, free)]
    heading = chosen["title"] if "title" in chosen else settle("title", find_title(wordy, notes))
    bodies = bodies or find_bodies(wordy, heading, notes)
    parts = passages(heading, bodies, [] if text else wordy, notes)
    free = [c for c in free if c not in bodies]
    main = max(bodies, key=lambda c: len(c.filled), default=heading)
    assert main is not None

    if "rating" not in chosen:
        unnamed = not main.meaning.concepts and not main.meaning.question
        settle("rating", find_rating(free, place, by_values=unnamed, notes=notes))
    if scale and rating is None and not chosen["rating"]:
        raise InputError(
            "--scale needs a rating column, and none was found. Name it with --rating."
        )
    rated, bounds = chosen["rating"], parse_scale(scale) if scale else None
    dated = list(filter(None, [chosen["date"]])) if "date" in chosen else find_dates(free, notes)
    author, source_id = identities.find_author(free), identities.find_source_id(free, main)
    return Layout(
        parts,
        rating=rating_rule(rated, bounds, notes) if rated else None,
        dates=date_rule(dated, date_order, notes) if dated else None,
        entity=place.name if place else None,
        entity_name=place_name.name if place_name else None,
        author=author.name if author else None,
        source_id=source_id.name if source_id else None,
        keep={kept_name(name, list(kept)): c.name for name, c in kept.items()},
        spellings=identities.usual_spellings(place) if place else {},
        text_given=bool(text),
        assumed=tuple(notes),
    )


def _plainly_text(c: Column, columns: Sequence[Column]) -> bool:
    return [c] == [o for o in columns if o.meaning.known and o.meaning.only("text review")]


def listed(names: str | Sequence[str] | None) -> list[str]:
    """Read an option that takes one column or several."""
    return [names] if isinstance(names, str) else list(names or ())


def kept_name(name: str, kept: Sequence[str]) -> str:
    """Name a kept column so that it hides none of the review frame's, nor another kept one."""
    alias = name
    while alias in SCHEMA or (alias != name and alias in kept):
        alias = f"source_{alias}"
    return alias
