"""The words and phrases that tell happy customers from unhappy ones."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr, logit, ndtri

from plaudit.errors import InputError
from plaudit.models.labels import NEGATIVE, POSITIVE, sentiment_of_stars
from plaudit.models.significance import discoveries
from plaudit.text.columns import as_texts
from plaudit.text.ngrams import learn_ngrams
from plaudit.text.preprocessing import Preprocessing
from plaudit.text.wordlists import CONTRASTS, NEGATORS, STOP_WORDS

GROUPS = ("happy", "unhappy")
_PRIOR = 1.0  # reviews added to each count, shared between the groups by their sizes
_FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True)
class Phrases:
    """How many happy (4-5 stars) and unhappy (1-2) reviews hold each word and two-word phrase.

    Attributes
    ----------
    sizes
        The number of reviews in each of `GROUPS`.
    counts
        A row a phrase: ``phrase``, ``happy``, ``unhappy``.
    """

    sizes: NDArray[np.int64]
    counts: pl.DataFrame

    @classmethod
    def count(cls, texts: Any, stars: ArrayLike, fewest: int = 2) -> Self:
        """Count the phrases that at least `fewest` of the reviews hold."""
        texts, sentiment = as_texts(texts), sentiment_of_stars(stars)
        if sentiment.shape != (texts.size,):
            raise InputError(f"There are {texts.size} texts but {sentiment.size} stars.")
        members = np.stack([sentiment == POSITIVE, sentiment == NEGATIVE], axis=1)
        rows = np.flatnonzero(members.any(axis=1) & (np.diff(texts.offsets) > 0))
        # Marks and addresses stay in as terms, so that no phrase reaches across one.
        whole = Preprocessing(punctuation=True, remove_urls=False)
        ngrams, held, _ = learn_ngrams(texts.take(rows), whole, (1, 2), binary=True, min_df=fewest)
        words = pl.Series([*ngrams.words, ""])
        negator = words.is_in(NEGATORS).to_numpy()
        plain = words.str.contains(r"^\p{L}[\p{L}\p{M}\p{N}]+$").to_numpy() & ~negator
        plain &= ~words.is_in(STOP_WORDS | CONTRASTS).to_numpy()
        first, second = ngrams.parts.T
        readable = np.where(second < 0, plain[first], (plain | negator)[first] & plain[second])
        columns = np.flatnonzero(readable)
        happy, unhappy = (held.T @ members[rows])[columns].T.astype(np.int64)
        phrases = pl.Series(ngrams.names(columns), dtype=pl.String)
        counts = pl.DataFrame({"phrase": phrases, "happy": happy, "unhappy": unhappy})
        return cls(members[rows].sum(axis=0), counts)

    def telling(self, top: int) -> pl.DataFrame:
        """See `telling_words`."""
        counts = self.counts if self.sizes.all() else self.counts.clear()
        held, prior = counts.select(GROUPS).to_numpy(), 2 * _PRIOR * self.sizes
        prior = prior / max(self.sizes.sum(), 1)
        with_it, without = held + prior, self.sizes - held + prior
        log_odds = np.log(with_it / without) @ [1, -1]
        # If a phrase tells nothing, its reviews fall into the groups in proportion to their sizes.
        tails = bdtr(held, held.sum(axis=1, keepdims=True), prior / (2 * _PRIOR)).min(axis=1)
        z = np.copysign(ndtri(np.clip(tails, 1e-300, 0.5)), log_odds)
        # The least gap that the counts allow favours neither the merely common nor the rare fluke.
        low, high = _log_odds_bounds(held, self.sizes)
        gap = pl.Series((low - high[:, ::-1]).max(axis=1))
        negated = pl.col("phrase").str.split(" ").list.first().is_in(NEGATORS)
        table = counts.with_columns(
            log_odds=log_odds, z=z, clear=discoveries(2 * tails, _FALSE_DISCOVERIES)
        )
        ranked = table.sort("clear", gap, negated, "phrase", descending=[True, True, True, False])
        return pl.concat(
            _varied(ranked.filter(sign * pl.col("log_odds") > 1e-9).head(20 * top), top).select(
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
    ``z`` is the evidence for it, as a normal deviate. ``clear`` marks those that pass a 5%
    false-discovery control: the others may be chance.

    Examples
    --------
    >>> table = telling_words(["A spotless room"] * 30 + ["A dirty room"] * 30, [5] * 30 + [1] * 30)
    >>> table.select("group", "phrase", "clear").rows()
    [('happy', 'spotless', True), ('unhappy', 'dirty', True)]
    """
    return Phrases.count(texts, stars).telling(top)


def _log_odds_bounds(held: NDArray[np.int64], sizes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Wilson's interval for each share, to three standard errors, as low and high log odds."""
    middle, reach = held + 4.5, 3 * np.sqrt(held * (1 - held / np.maximum(sizes, 1)) + 2.25)
    return logit(np.clip(np.stack([middle - reach, middle + reach]) / (sizes + 9), 0, 1))


def _varied(ranked: pl.DataFrame, top: int) -> pl.DataFrame:
    """The first rows, less any that repeat a word of an earlier one."""
    seen: set[str] = set()
    rows = []
    for row, phrase in enumerate(ranked["phrase"]):
        if seen.isdisjoint(words := set(phrase.split()) - NEGATORS):
            seen |= words
            rows.append(row)
    return ranked[rows[:top]] if rows else ranked.clear()
