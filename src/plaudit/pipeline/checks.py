"""Checks that need all reviews at once: duplicates, copied text and bursts.

They see only a few dozen bytes of keys for each review. Each check compares rows that share one
key, so Spark can run it on any partition by that key.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from plaudit.reading import SCHEMA
from plaudit.text.buffers import Texts
from plaudit.text.fingerprints import fingerprints
from plaudit.text.vocabulary import text_keys

KEPT = "kept:"
LONG_TEXT = 20  # words; two customers do not write so many alike by chance
_BURST_SIZE = _BURST_FACTOR = 5


def _hash(frame: pl.DataFrame, *parts: pl.Expr | str) -> pl.Series:
    columns = (pl.col(part) if isinstance(part, str) else part for part in parts)
    joined = pl.concat_str((c.cast(pl.String).fill_null("") for c in columns), separator="\x1f")
    return pl.Series(text_keys(Texts.from_series(frame.select(joined).to_series())).view(np.int64))


def with_hashes(reviews: pl.DataFrame) -> pl.DataFrame:
    """Add `text_hash` and `words`, and the `hash` that picks the sample and breaks ties.

    Neither depends on the stars, nor on a review's place in its file. The user's own columns get
    the prefix KEPT, so that they cannot clash with any that the pipeline adds.
    """
    reviews = reviews.rename({name: KEPT + name for name in reviews.columns if name not in SCHEMA})
    keys, words = fingerprints(Texts.from_series(reviews["text"]))
    reviews = reviews.with_columns(text_hash=keys.view(np.int64), words=words)
    return reviews.with_columns(hash=_hash(reviews, "text_hash", "entity", "date"))


def place_key(entity: str) -> int:
    """The `place` key of an entity."""
    return int(_hash(pl.DataFrame({"entity": [entity]}), "entity").item())


def keys_of(reviews: pl.DataFrame) -> pl.DataFrame:
    """What the checks need to know of reviews that have their hashes."""
    long, stars = pl.col("words") >= LONG_TEXT, pl.col("stars")
    author = pl.when(~long).then(pl.col("author").str.to_lowercase())
    content = _hash(reviews, "hash", stars.round(2), author)
    return (
        reviews.select(
            "review",
            "date",
            source_id=pl.when(pl.col("source_id").is_not_null()).then(_hash(reviews, "source_id")),
            content=pl.when(long | pl.col("author").is_not_null()).then(content),
            long_text=pl.when(long).then("text_hash"),
            place=_hash(reviews, "entity"),
            extreme=(stars > 4.5).cast(pl.Int8) - (stars < 1.5).cast(pl.Int8),
            has_text=pl.col("text").is_not_null(),
            unreadable="unreadable",
        )
        .filter(~pl.col("unreadable"))
        .drop("unreadable")
    )


def _repeats(keys: pl.DataFrame, key: str, *order: pl.Expr | str) -> pl.DataFrame:
    """All but the first row with each value of `key`."""
    shared = keys.filter(pl.col(key).is_duplicated())
    return shared.sort(*order).filter(~pl.col(key).is_first_distinct())


def _same_id(keys: pl.DataFrame) -> pl.DataFrame:
    return _repeats(keys, "source_id", "review")


def _same_content(keys: pl.DataFrame) -> pl.DataFrame:
    # Rows with different ids are different reviews, however alike.
    no_id = pl.col("source_id").is_null()
    return _repeats(keys, "content", no_id, "review").filter(no_id)


def _copied(keys: pl.DataFrame) -> pl.DataFrame:
    return keys.filter(pl.col("long_text").is_duplicated())


def _bursts(keys: pl.DataFrame) -> pl.DataFrame:
    """Like extreme ratings, on a day with many times a place's usual number of all reviews."""
    dated = keys.drop_nulls("date")
    days = dated.group_by("place", "date").len("day")
    others = (pl.col("day").sum().over("place") - pl.col("day")) / (pl.len().over("place") - 1)
    usual = days.select("place", "date", usual=others.fill_nan(None))
    alike = dated.filter(pl.col("extreme") != 0).group_by("place", "date", "extreme").len()
    bursts = alike.filter(pl.col("len") >= _BURST_SIZE).join(usual, ["place", "date"])
    bursts = bursts.filter(pl.col("len") >= _BURST_FACTOR * pl.col("usual"))
    return dated.join(bursts, ["place", "date", "extreme"], "semi")


class Check(NamedTuple):
    """`find` picks rows among those whose `key` is not null; they get `flag`."""

    flag: str
    key: str
    find: Callable[[pl.DataFrame], pl.DataFrame]


DUPLICATE = "duplicate"  # later checks do not see the rows that have this flag
CHECKS = (
    Check(DUPLICATE, "source_id", _same_id),
    Check(DUPLICATE, "content", _same_content),
    Check("copied", "long_text", _copied),
    Check("burst", "place", _bursts),
)
FLAGS = tuple(dict.fromkeys(check.flag for check in CHECKS))
