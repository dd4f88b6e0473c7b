"""Multinomial naive Bayes."""

from typing import Any, Self

import numpy as np

from plaudit.errors import InputError
from plaudit.models.classifier import (
    NgramClassifier,
    checked_classes,
    checked_labels,
    indicators,
    vectorizer_for,
)
from plaudit.text.buffers import Positions, Texts
from plaudit.text.columns import as_texts
from plaudit.text.ngrams import learn_ngrams
from plaudit.text.tfidf import Floats


class NaiveBayes(NgramClassifier):
    """Multinomial naive Bayes on raw texts, in log space.

    ``P(w | c) = (count(w, c) + alpha) / (count(c) + alpha * V)`` over a vocabulary of V n-grams.

    Parameters
    ----------
    alpha
        Additive smoothing. With 0, one n-gram that a class never used rules that class out, and a
        text that rules out every class gets the priors.
    binary
        Count an n-gram once a text.
    ngram_range
        The fewest and the most words in an n-gram.
    fit_prior
        Take the priors from the classes' sizes; otherwise they are equal.
    preprocessing
        `Vectorizer`'s preprocessing options, such as ``{"stem": True, "negation": True}``.

    Attributes
    ----------
    class_count_, feature_count_
        The texts of each class, and the counts of each n-gram in it.
    class_log_prior_, feature_log_prob_
        ``ln P(c)`` and ``ln P(w | c)``.

    Examples
    --------
    >>> model = NaiveBayes().fit(["clean room", "dirty room"], ["positive", "negative"])
    >>> model.predict_proba(["dirty"]).round(3).tolist()
    [[0.667, 0.333]]
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        binary: bool = False,
        ngram_range: tuple[int, int] = (1, 1),
        fit_prior: bool = True,
        preprocessing: dict[str, Any] | None = None,
    ) -> None:
        self.alpha = alpha
        self.binary = binary
        self.ngram_range = ngram_range
        self.fit_prior = fit_prior
        self.preprocessing = preprocessing

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the texts `X` and their labels `y`."""
        return self._start(*self._examples(X, y))

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learn from one more batch. The vocabulary grows, so batches add up to one `fit`.

        The first call needs `classes`, unless its batch holds every class.
        """
        texts, started = as_texts(X), hasattr(self, "feature_count_")
        labels = checked_labels(y, texts.size)
        if not started:
            listed = labels if classes is None else checked_labels(classes, len(classes))
            self.classes_ = checked_classes(listed)
        if unknown := set(labels.tolist()) - set(self.classes_.tolist()):
            raise InputError(
                f"Unknown labels {sorted(unknown)}; this model has {self.classes_.tolist()}. "
                "Pass every class as classes= in the first call."
            )
        codes = np.searchsorted(self.classes_, labels)
        if not started:
            return self._start(texts, codes)
        vectorizer, members = self.vectorizer_, indicators(codes, len(self.classes_))
        ngrams, counts, _ = learn_ngrams(
            texts, vectorizer.preprocessing_, vectorizer.ngram_range, binary=self.binary
        )
        vectorizer.ngrams_, old, new = vectorizer.ngrams_.union(ngrams)
        totals = np.zeros((len(self.classes_), len(vectorizer.ngrams_)))
        totals[:, old] = self.feature_count_
        totals[:, new] += members.T @ counts
        return self._estimate(self.class_count_ + members.sum(axis=0), totals)

    def _start(self, texts: Texts, codes: Positions) -> Self:
        self._require("alpha", 0)
        weighting = "binary" if self.binary else "count"
        self.vectorizer_ = vectorizer_for(
            self.preprocessing, {}, weighting=weighting, ngram_range=self.ngram_range
        )
        members = indicators(codes, len(self.classes_))
        return self._estimate(members.sum(0), members.T @ self.vectorizer_.fit_transform(texts))

    def _estimate(self, sizes: Floats, totals: Floats) -> Self:
        self.class_count_, self.feature_count_ = sizes, totals
        smoothed, priors = totals + self.alpha, sizes if self.fit_prior else np.ones_like(sizes)
        masses = np.maximum(smoothed.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        with np.errstate(divide="ignore"):
            self.feature_log_prob_ = np.log(smoothed / masses)
            self.class_log_prior_ = np.log(priors / priors.sum())
        return self

    def _class_weights(self) -> Floats:
        # Unsmoothed weights can be infinite, and would then neither subtract nor sort.
        return np.maximum(self.feature_log_prob_, np.log(np.finfo(float).eps))

    def _logits(self, texts: Texts) -> Floats:
        joint = self.vectorizer_.transform(texts) @ self.feature_log_prob_.T + self.class_log_prior_
        joint[np.isneginf(joint).all(axis=1)] = self.class_log_prior_
        return joint
