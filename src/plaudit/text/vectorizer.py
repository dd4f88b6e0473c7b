"""Texts to sparse matrices, as a scikit-learn transformer."""

from collections.abc import Collection
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from plaudit.errors import InputError
from plaudit.text.columns import as_texts
from plaudit.text.ngrams import learn_ngrams
from plaudit.text.preprocessing import Preprocessing
from plaudit.text.tfidf import inverse_frequency, weigh

WEIGHTINGS = ("binary", "count", "tfidf")


class TextEstimator(BaseEstimator):
    """A scikit-learn estimator whose input is a column of raw texts."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class Vectorizer(TransformerMixin, TextEstimator):
    """Turn texts into a sparse matrix with a column for each n-gram, in alphabetical order.

    A missing text gives a row of zeros.

    Parameters
    ----------
    weighting
        ``"binary"``, ``"count"``, or ``"tfidf"``: counts times ``ln((1 + N) / (1 + df)) + 1``,
        with each row scaled to unit length.
    ngram_range
        The fewest and the most words in an n-gram.
    min_df, max_df
        Keep n-grams that this many texts hold: a whole number of texts, or a share as a float.
    max_features
        Keep only this many of the commonest n-grams.
    sublinear_tf
        In TF-IDF, replace a count by ``1 + ln(count)``.
    lowercase
        Ignore case.
    remove_handles
        Drop ``@names`` and retweet marks.
    remove_urls
        Drop web and email addresses. Otherwise each is the term ``//``.
    emoticons
        Keep emoticons and emoji.
    punctuation
        Keep punctuation marks.
    stop_words
        Words to drop, or ``"english"`` for a list that leaves negators such as "not" in.
    stem
        Cut words to their Snowball English stems.
    negation
        Add ``_NEG`` to the words between a negator and the next punctuation mark or "but".
        A number marks at most that many words.

    Attributes
    ----------
    ngrams_
        The vocabulary; `get_feature_names_out` spells it out.
    idf_
        Each column's inverse document frequency, with TF-IDF weighting.

    Examples
    --------
    >>> vectorizer = Vectorizer(weighting="count", stop_words="english", negation=True)
    >>> vectorizer.fit_transform(["It isn't clean", "Clean, so clean :)"]).toarray().tolist()
    [[0.0, 0.0, 1.0, 1.0], [1.0, 2.0, 0.0, 0.0]]
    >>> vectorizer.get_feature_names_out().tolist()
    [':)', 'clean', 'clean_NEG', 'isnt']
    """

    def __init__(
        self,
        *,
        weighting: str = "tfidf",
        ngram_range: tuple[int, int] = (1, 1),
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        sublinear_tf: bool = False,
        lowercase: bool = True,
        remove_handles: bool = True,
        remove_urls: bool = True,
        emoticons: bool = True,
        punctuation: bool = False,
        stop_words: str | Collection[str] | None = None,
        stem: bool = False,
        negation: bool | int = False,
    ) -> None:
        self.weighting = weighting
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.sublinear_tf = sublinear_tf
        self.lowercase = lowercase
        self.remove_handles = remove_handles
        self.remove_urls = remove_urls
        self.emoticons = emoticons
        self.punctuation = punctuation
        self.stop_words = stop_words
        self.stem = stem
        self.negation = negation

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the vocabulary of the texts `X`."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> csr_matrix:
        """Learn the vocabulary of the texts `X` and give their matrix, in one pass."""
        self._check()
        texts = as_texts(X)
        fewest, most = (
            df if isinstance(df, Integral) else df * texts.size for df in (self.min_df, self.max_df)
        )
        ngrams, counts, holders = learn_ngrams(
            texts,
            self._preprocessing(),
            (int(self.ngram_range[0]), int(self.ngram_range[1])),
            binary=self.weighting == "binary",
            min_df=fewest,
            max_df=most,
            limit=self.max_features,
        )
        if not len(ngrams):
            raise InputError(
                f"No terms are left in {texts.size} texts with min_df={self.min_df} and "
                f"max_df={self.max_df}. Give more text, or loosen those limits and the stop words."
            )
        self.ngrams_, self.preprocessing_ = ngrams, self._preprocessing()
        if self.weighting == "tfidf":
            self.idf_ = inverse_frequency(holders, texts.size)
        return self._weighted(counts)

    def transform(self, X: Any) -> csr_matrix:
        """The matrix of the texts `X`. N-grams outside the vocabulary are ignored."""
        check_is_fitted(self)
        binary = self.weighting == "binary"
        return self._weighted(self.ngrams_.count(as_texts(X), self.preprocessing_, binary=binary))

    def tokenize(self, X: Any) -> list[list[str]]:
        """Each text's terms, before they are joined into n-grams. This needs no fitting.

        Examples
        --------
        >>> Vectorizer(stem=True).tokenize(["RT @ann: Loved the towels! http://t.co/a"])
        [['love', 'the', 'towel']]
        """
        return self._preprocessing().tokenize(as_texts(X))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Each column's n-gram."""
        check_is_fitted(self)
        return np.array(self.ngrams_.names(), object)

    def _preprocessing(self) -> Preprocessing:
        return Preprocessing(**{f.name: getattr(self, f.name) for f in fields(Preprocessing)})

    def _weighted(self, counts: csr_matrix) -> csr_matrix:
        if self.weighting != "tfidf":
            return counts
        return weigh(counts, self.idf_, sublinear=self.sublinear_tf)

    def _check(self) -> None:
        def whole(value: Any, least: int) -> bool:
            return isinstance(value, Integral) and int(value) >= least

        def frequency(value: Any) -> bool:
            return whole(value, 0) or (isinstance(value, Real) and 0 <= float(value) <= 1)

        sizes, limit = self.ngram_range, self.max_features
        is_pair = isinstance(sizes, tuple | list) and len(sizes) == 2
        rules = {
            "weighting": (self.weighting in WEIGHTINGS, f"one of {WEIGHTINGS}"),
            "ngram_range": (
                is_pair and whole(sizes[0], 1) and whole(sizes[1], sizes[0]),
                "a rising pair of whole numbers, such as (1, 2)",
            ),
            "min_df": (frequency(self.min_df), "a number of texts or a share from 0 to 1"),
            "max_df": (frequency(self.max_df), "a number of texts or a share from 0 to 1"),
            "max_features": (limit is None or whole(limit, 1), "None or a whole number from 1"),
        }
        for name, (holds, wanted) in rules.items():
            if not holds:
                raise InputError(f"{name} must be {wanted}, not {getattr(self, name)!r}.")
