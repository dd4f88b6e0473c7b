"""Logistic regression on each class's word frequencies, trained by gradient descent."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import log_softmax
from sklearn.utils.validation import check_is_fitted

from plaudit.models.classifier import TextClassifier, every_class, indicators, vectorizer_for
from plaudit.text.buffers import Texts
from plaudit.text.tfidf import Floats


class FrequencyLogistic(TextClassifier):
    """Logistic regression on three features of a raw text.

    They are 1, and the sums of the text's distinct words' counts in the positive and in the
    negative training texts. With more classes there is a sum for each, last class first.
    Gradient descent runs on the whitened sums, so one learning rate suits any amount of text.

    Parameters
    ----------
    learning_rate, n_iter
        The size and the number of the steps.
    preprocessing
        `Vectorizer`'s preprocessing options. Here stop words are dropped and words are stemmed
        by default.

    Attributes
    ----------
    frequencies_
        Each word's count (a row a column of ``vectorizer_``) in each class, last class first.
    coef_
        The weights of `features`: one row for two classes, otherwise a row a class.
    cost_curve_
        The mean cross-entropy before each step.

    Examples
    --------
    >>> model = FrequencyLogistic().fit(["happy happy day", "sad day"], ["positive", "negative"])
    >>> model.features(["Happy, happy day"]).tolist()
    [[1.0, 3.0, 1.0]]
    """

    def __init__(
        self,
        learning_rate: float = 2.0,
        n_iter: int = 500,
        *,
        preprocessing: dict[str, Any] | None = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.n_iter = n_iter
        self.preprocessing = preprocessing

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the texts `X` and their labels `y`."""
        self._require("learning_rate", 0, above=True)
        self._require("n_iter", 1)
        texts, codes = self._examples(X, y)
        defaults = {"stop_words": "english", "stem": True}
        self.vectorizer_ = vectorizer_for(self.preprocessing, defaults, weighting="count")
        counts = self.vectorizer_.fit_transform(texts)
        targets = indicators(codes, len(self.classes_))
        self.frequencies_ = counts.T @ targets[:, ::-1]
        features = self._features(counts)

        # The sums are large and nearly equal, so raw steps would crawl or overshoot.
        spreads, axes = np.linalg.eigh(features.T @ features / len(features))
        varied = spreads > 1e-14 * spreads.max()
        whiten = axes[:, varied] / np.sqrt(spreads[varied])
        white, free = features @ whiten, 1 if len(self.classes_) == 2 else len(self.classes_)
        weights, self.cost_curve_ = np.zeros((white.shape[1], free)), np.empty(int(self.n_iter))
        for step in range(len(self.cost_curve_)):
            # With a class's scores contiguous, sums over classes are whole-row operations.
            logs = log_softmax(np.asfortranarray(every_class(white @ weights)), axis=1)
            self.cost_curve_[step] = -(logs * targets).sum() / len(white)
            errors = (np.exp(logs) - targets)[:, -free:]
            weights -= self.learning_rate * (white.T @ errors) / len(white)
        self.coef_ = (whiten @ weights).T
        return self

    def features(self, X: Any) -> Floats:
        """Each text's features: 1, then its sum for each class, last class first."""
        check_is_fitted(self)
        return self._features(self.vectorizer_.transform(X))

    def _features(self, counts: csr_matrix) -> Floats:
        counts.data[:] = 1
        return np.hstack([np.ones((counts.shape[0], 1)), counts @ self.frequencies_])

    def _logits(self, texts: Texts) -> Floats:
        return every_class(self.features(texts) @ self.coef_.T)
