"""The words and phrases that tell happy customers from unhappy ones."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from plaudit.errors import InputError
from plaudit.models.labels import NEGATIVE, POSITIVE, sentiment_of_stars
from plaudit.text.columns import as_texts
from plaudit.text.ngrams import learn_ngrams
from plaudit.text.preprocessing import Preprocessing
from plaudit.text.wordlists import CONTRASTS, NEGATORS, STOP_WORDS

GROUPS = ("happy", "unhappy")
_PRIOR = 1.0  # reviews added to each count, shared between the groups by their sizes
_FALSE_DISCOVERIES = 0.05


class Phrases:
    """How many happy (4-5 stars) and unhappy (1-2) reviews hold each word and two-word phrase.

    Attributes
    ----------
    sizes
        The number of reviews in each of `GROUPS`.
    counts
        A row a phrase that two reviews hold: ``phrase``, ``happy``, ``unhappy``.
    """

    def __init__(self, texts: Any, stars: ArrayLike) -> None:
        texts, sentiment = as_texts(texts), sentiment_of_stars(stars)
        if sentiment.shape != (texts.size,):
            raise InputError(f"There are {texts.size} texts but {sentiment.size} stars.")
        members = np.stack([sentiment == POSITIVE, sentiment == NEGATIVE], axis=1)
        rows = np.flatnonzero(members.any(axis=1) & (np.diff(texts.offsets) > 0))
        # Marks and addresses stay in as terms, so that no phrase reaches across one.
        whole = Preprocessing(punctuation=True, remove_urls=False)
        ngrams, held, _ = learn_ngrams(texts.take(rows), whole, (1, 2), binary=True, min_df=2)
        words = pl.Series([*ngrams.words, ""])
        negator = words.is_in(NEGATORS).to_numpy()
        plain = words.str.contains(r"^\p{L}[\p{L}\p{M}\p{N}]+$").to_numpy() & ~negator
        plain &= ~words.is_in(STOP_WORDS | CONTRASTS).to_numpy()
        first, second = ngrams.parts.T
        readable = np.where(second < 0, plain[first], (plain | negator)[first] & plain[second])
        columns = np.flatnonzero(readable)
        happy, unhappy = (held.T @ members[rows])[columns].T.astype(np.int64)
        phrases = pl.Series(ngrams.names(columns), dtype=pl.String)
        self.sizes = members[rows].sum(axis=0)
        self.counts = pl.DataFrame({"phrase": phrases, "happy": happy, "unhappy": unhappy})

    def telling(self, top: int) -> pl.DataFrame:
        """See `telling_words`."""
        counts = self.counts if self.sizes.all() else self.counts.clear()
        held, prior = counts.select(GROUPS).to_numpy(), 2 * _PRIOR * self.sizes
        prior = prior / max(self.sizes.sum(), 1)
        with_it, without = held + prior, self.sizes - held + prior
        log_odds = np.log(with_it / without) @ [1, -1]
        error = np.sqrt((1 / (held + 0.5) + 1 / (self.sizes - held + 0.5)).sum(axis=1))
        z = log_odds / error
        # The end of a wide interval favours neither the merely common nor the rare fluke; where
        # that interval holds zero, the strength of the evidence decides.
        surplus = np.abs(z) - 3
        rank = pl.Series(np.where(surplus > 0, surplus * error, surplus))
        ranked = counts.with_columns(log_odds=log_odds, z=z, clear=_discoveries(z)).sort(
            "clear", rank, "phrase", descending=[True, True, False]
        )
        return pl.concat(
            _varied(ranked.filter(sign * pl.col("z") > 0).head(20 * top), top).select(
                pl.lit(group).alias("group"), pl.all()
            )
            for group, sign in zip(GROUPS, (1, -1), strict=True)
        )

    def bigrams(self, top: int) -> pl.DataFrame:
        """Each group's commonest two-word phrases: ``group``, ``phrase``, ``reviews``."""
        pairs = self.counts.filter(pl.col("phrase").str.contains(" "))
        return pl.concat(
            pairs.select(group=pl.lit(group), phrase="phrase", reviews=group)
            .filter(pl.col("reviews") > 0)
            .sort("reviews", "phrase", descending=[True, False])
            .head(top)
            for group in GROUPS
        )


def telling_words(texts: Any, stars: ArrayLike, top: int = 20) -> pl.DataFrame:
    """The `top` words and phrases of happy (4-5 stars) and of unhappy (1-2) customers.

    Returns
    -------
    A row a phrase, most telling first within each ``group`` (``happy`` or ``unhappy``), and no
    rows unless both groups have reviews. ``happy`` and ``unhappy`` count the reviews that hold
    ``phrase``. ``log_odds`` is the smoothed log odds ratio, above zero for happy phrases, and
    ``z`` is that over its standard error. ``clear`` marks those that pass a 5% false-discovery
    control: the others may be chance.

    Examples
    --------
    >>> table = telling_words(["A spotless room"] * 30 + ["A dirty room"] * 30, [5] * 30 + [1] * 30)
    >>> table.select("group", "phrase", "clear").rows()
    [('happy', 'spotless', True), ('unhappy', 'dirty', True)]
    """
    return Phrases(texts, stars).telling(top)


def _discoveries(z: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Benjamini and Hochberg's procedure, two-sided."""
    p = 2 * ndtr(-np.abs(z))
    rising = np.sort(p)
    passed = rising[rising * len(p) <= _FALSE_DISCOVERIES * np.arange(1, len(p) + 1)]
    return p <= passed.max(initial=-1)


def _varied(ranked: pl.DataFrame, top: int) -> pl.DataFrame:
    """The first rows, less any that repeat a word of an earlier one."""
    seen: set[str] = set()
    rows = []
    for row, phrase in enumerate(ranked["phrase"]):
        if seen.isdisjoint(words := set(phrase.split()) - NEGATORS):
            seen |= words
            rows.append(row)
    return ranked[rows[:top]] if rows else ranked.clear()
