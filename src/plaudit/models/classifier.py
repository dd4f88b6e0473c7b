"""What the classic classifiers share: checked examples in, probabilities out."""

from dataclasses import asdict
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from plaudit.errors import InputError
from plaudit.text.buffers import Positions, Texts
from plaudit.text.columns import as_texts
from plaudit.text.preprocessing import Preprocessing
from plaudit.text.tfidf import Floats
from plaudit.text.vectorizer import TextEstimator, Vectorizer


def checked_labels(y: Any, count: int) -> NDArray[Any]:
    """The labels of `count` texts as an array, with none missing."""
    labels = np.asarray(y)
    if labels.shape != (count,):
        raise InputError(f"Expected one label for each of {count} texts, not shape {labels.shape}.")
    if labels.dtype.hasobject:  # pandas' strings, or something missing
        values = labels.tolist()
        known = all(isinstance(v, str | Real | np.bool_) and v == v for v in values)
        labels = np.array(values if known else [np.nan])
    if labels.dtype.kind == "f" and np.isnan(labels).any():
        raise InputError("Some labels are missing. Leave those texts out.")
    return labels


def checked_classes(labels: NDArray[Any]) -> NDArray[Any]:
    """The distinct labels, of which there must be two or more."""
    classes = np.unique(labels)
    if len(classes) < 2:
        raise InputError(
            f"Learning takes at least two classes, but the labels hold {classes.tolist()}. "
            "Add examples of another class."
        )
    return classes


class TextClassifier(ClassifierMixin, TextEstimator):
    """A classifier of raw texts, whose `_logits` feed every prediction."""

    classes_: NDArray[Any]

    def predict_proba(self, X: Any) -> Floats:
        """Each text's probability for each of ``classes_``."""
        check_is_fitted(self)
        logits = self._logits(as_texts(X))
        return softmax(logits, axis=1) if len(logits) else logits

    def predict(self, X: Any) -> NDArray[Any]:
        """Each text's likeliest class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the second of two classes; with more, a score for each class."""
        check_is_fitted(self)
        logits = self._logits(as_texts(X))
        return logits[:, 1] - logits[:, 0] if len(self.classes_) == 2 else logits

    def _logits(self, texts: Texts) -> Floats:
        raise NotImplementedError

    def _examples(self, X: Any, y: Any) -> tuple[Texts, Positions]:
        """Set ``classes_``; give the texts and each one's place among the classes."""
        texts = as_texts(X)
        labels = checked_labels(y, texts.size)
        self.classes_ = checked_classes(labels)
        return texts, np.searchsorted(self.classes_, labels)

    def _require(self, name: str, low: float, high: float = np.inf, *, above: bool = False) -> None:
        """Check that a parameter is a number from (or `above`) `low`, up to `high`."""
        value: Any = getattr(self, name)
        fits = isinstance(value, Real) and low <= float(value) <= high and np.isfinite(float(value))
        if not fits or (above and value == low):
            span = f"{'above' if above else 'from'} {low}" + f" to {high}" * (high < np.inf)
            raise InputError(f"{name} must be a number {span}, not {value!r}.")


class NgramClassifier(TextClassifier):
    """A classifier that weighs n-grams: ``coef_`` has a row a class, or one row for two."""

    vectorizer_: Vectorizer
    coef_: Floats
    intercept_: Floats

    def largest_weights(self, top: int = 10) -> pl.DataFrame:
        """The `top` n-grams for each class: ``label``, ``ngram`` and ``weight``.

        A weight is what the n-gram adds to its class's score, beyond the mean of the others'.
        """
        check_is_fitted(self)
        weights, others = self._class_weights(), len(self.classes_) - 1
        leads = weights - (weights.sum(axis=0) - weights) / others
        frames = []
        for label, lead in zip(self.classes_.tolist(), leads, strict=True):
            best = np.argsort(-lead, kind="stable")[:top]
            table = {"label": label, "ngram": self.vectorizer_.ngrams_.names(best)}
            frames.append(pl.DataFrame({**table, "weight": lead[best]}))
        return pl.concat(frames).filter(pl.col("weight") > 0)

    def _class_weights(self) -> Floats:
        return every_class(self.coef_.T).T

    def _logits(self, texts: Texts) -> Floats:
        return every_class(self.vectorizer_.transform(texts) @ self.coef_.T + self.intercept_)


def vectorizer_for(
    preprocessing: dict[str, Any] | None, defaults: dict[str, Any], **options: Any
) -> Vectorizer:
    """A classifier's vectorizer, from its ``preprocessing`` parameter and that one's defaults."""
    return Vectorizer(**asdict(Preprocessing.of(preprocessing, **defaults)), **options)


def every_class(scores: Floats) -> Floats:
    """Give the first of two classes a column of zeros, where only the second has a score."""
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def indicators(codes: Positions, classes: int) -> Floats:
    """A row a text, with 1 in its class's column."""
    return np.eye(classes)[codes]
