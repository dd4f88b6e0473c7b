"""Reviews as labelled examples, and their division into parts that share no text."""

from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plaudit.errors import InputError
from plaudit.models.labels import LABELS, NEUTRAL, sentiment_of, sentiment_of_stars
from plaudit.reading import read
from plaudit.text.buffers import Positions
from plaudit.text.columns import as_texts
from plaudit.text.vocabulary import text_keys

FEWEST_TEXTS, FEWEST_A_CLASS = 20, 5
_LABEL_COLUMNS = ("label", "sentiment")


def read_texts(source: Any, label: str | None = None, **columns: Any) -> pl.DataFrame:
    """The reviews that have text: ``text``, ``stars``, ``key`` and the `label` column as ``given``.

    Texts that differ only in case, spacing or common punctuation share a key. Of rows with one
    source id, the first counts, as in `analyze`.
    """
    reviews = read(source, keep=[label] if label else [], **{"date": "none", **columns})
    reviews = reviews.with_columns(given=pl.last() if label else pl.lit(None)).filter(
        pl.col("text").str.contains(r"\S"),
        pl.col("source_id").is_null() | pl.col("source_id").is_first_distinct(),
    )
    if reviews.is_empty():
        raise InputError("No review has any text. Name its column with --text (text= in Python).")
    plain = reviews["text"].str.to_lowercase().str.replace_all(r"[\s.,!?'’\"-]+", "")
    return reviews.select("text", "stars", "given", key=text_keys(as_texts(plain)))


def read_examples(
    source: Any, label: str | None = None, neutral: bool = False, **columns: Any
) -> pl.DataFrame:
    """Reviews with a ``sentiment``: 0, 1 or 2, or -1 for those that are left out.

    It comes from the `label` column; else from stars; else from a column called "label" or
    "sentiment". Three stars count only with `neutral`.
    """
    reviews = read_texts(source, label, **columns)
    if label is None and reviews["stars"].is_null().all():
        for name in _LABEL_COLUMNS:
            with suppress(InputError):
                reviews, label = read_texts(source, name, **columns), name
                break
        else:
            raise InputError(
                "Found no ratings to learn from. Name them with --rating, or a column of labels "
                "with --label (rating= or label= in Python)."
            )
    if label is None:
        sentiment, from_stars = sentiment_of_stars(reviews["stars"]), True
    else:
        sentiment, from_stars = _sentiment_of_column(reviews["given"], label)
    if from_stars and not neutral:
        sentiment = np.where(sentiment == NEUTRAL, -1, sentiment)
    return reviews.drop("given").with_columns(sentiment=sentiment)


def _sentiment_of_column(given: pl.Series, name: str) -> tuple[Positions, bool]:
    """Read a column of labels, and say whether they are stars."""
    if given.dtype.is_nested():
        raise InputError(f"Column {name!r} holds {given.dtype}. Name one with a label a row.")
    cells = given.cast(pl.String).str.strip_chars().replace(["", "NaN", "nan", "NA"], None)
    values = cells.drop_nulls().unique().sort()
    if len(values) < 2:
        raise InputError(
            f"Column {name!r} holds only {values.to_list()}. Learning takes at least two classes."
        )
    codes = cells.replace_strict(values, sentiment_of(values), default=-1, return_dtype=pl.Int64)
    return codes.to_numpy(), bool((values.cast(pl.Float64, strict=False) > 2).any())


def class_sizes(examples: pl.DataFrame) -> dict[str, int]:
    """The number of examples of each class that has any."""
    counts = examples["sentiment"].value_counts().sort("sentiment").rows()
    return {LABELS[code]: count for code, count in counts if code >= 0}


def check_enough(examples: pl.DataFrame, folds: int = 0) -> None:
    """Refuse examples that cannot fill every part with every class."""
    sizes = class_sizes(examples.filter(pl.col("sentiment") >= 0).unique("key", keep="first"))
    if len(sizes) < 2:
        raise InputError(
            f"Learning takes at least two classes, but the reviews hold only {list(sizes)}. "
            "Add reviews of another kind; three-star ones count only with --neutral."
        )
    fewest = max(FEWEST_A_CLASS, folds)
    if sum(sizes.values()) < FEWEST_TEXTS or min(sizes.values()) < fewest:
        raise InputError(
            f"Too few labelled reviews: the distinct texts are {sizes}. It takes at least "
            f"{FEWEST_TEXTS} in all, and {fewest} of each class."
        )


def thinned(examples: pl.DataFrame, most: int) -> pl.DataFrame:
    """About `most` examples, with the classes in proportion and none lost, whatever their order.

    Examples
    --------
    >>> examples = pl.DataFrame({"key": [4, 3, 2, 1, 5], "sentiment": [0, 0, 0, 0, 2]})
    >>> thinned(examples, 2)["key"].to_list()
    [2, 1, 5]
    """
    place = pl.col("key").rank("min") - 1
    return examples.filter((place < pl.len() * (most / examples.height)).over("sentiment"))


def deal(examples: pl.DataFrame, parts: int, seed: int) -> NDArray[np.int64]:
    """Deal each class evenly into `parts`, whatever the rows' order, keeping copies together.

    Examples
    --------
    >>> examples = pl.DataFrame({"key": [7, 7, 8, 9, 5], "sentiment": [0, 0, 0, 2, 2]})
    >>> deal(examples, 2, seed=0)[:3].tolist()
    [1, 1, 0]
    """
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    texts = examples.group_by("key").agg(pl.col("sentiment").max(), copies=pl.len()).sort("key")
    # Dealing in order of size spreads the much-copied texts over the parts.
    dealt = texts.sort("copies", pl.Series(np.random.default_rng(seed).permutation(texts.height)))
    dealt = dealt.with_columns(part=pl.int_range(pl.len()).over("sentiment") % parts)
    return examples["key"].replace_strict(dealt["key"], dealt["part"]).to_numpy()
