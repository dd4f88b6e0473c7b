"""NBSVM (Wang and Manning, 2012)."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from plaudit.models.classifier import NgramClassifier, indicators, vectorizer_for
from plaudit.text.tfidf import Floats


class NBSVM(NgramClassifier):
    """A linear SVM on naive Bayes log-count ratios, after Wang and Manning (2012).

    An n-gram's feature is ``r = ln((p / |p|) / (q / |q|))`` where a text holds it, with p and q
    its smoothed counts in a class and in the rest. The SVM's weights w then become
    ``(1 - beta) * mean(|w|) + beta * w``. Probabilities are a softmax of the margins: they order
    texts well, but are not calibrated.

    Parameters
    ----------
    C
        The inverse strength of the SVM's penalty.
    alpha
        The smoothing of the counts.
    beta
        From 0, which is close to naive Bayes, to 1, the SVM alone.
    ngram_range, min_df
        As in `Vectorizer`.
    preprocessing
        `Vectorizer`'s preprocessing options. Here punctuation is kept by default.
    random_state
        The seed for the order in which the solver visits texts.

    Examples
    --------
    >>> model = NBSVM().fit(["good", "not good", "bad", "not bad"], [1, 0, 0, 1])
    >>> model.predict(["not bad", "not good"]).tolist()
    [1, 0]
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        alpha: float = 1.0,
        beta: float = 0.25,
        ngram_range: tuple[int, int] = (1, 2),
        min_df: float = 1,
        preprocessing: dict[str, Any] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.C = C
        self.alpha = alpha
        self.beta = beta
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.preprocessing = preprocessing
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the texts `X` and their labels `y`."""
        self._require("C", 0, above=True)
        self._require("alpha", 0, above=True)
        self._require("beta", 0, 1)
        texts, codes = self._examples(X, y)
        self.vectorizer_ = vectorizer_for(
            self.preprocessing,
            {"punctuation": True},
            weighting="binary",
            ngram_range=self.ngram_range,
            min_df=self.min_df,
        )
        held = self.vectorizer_.fit_transform(texts)
        members = indicators(codes, len(self.classes_)).T
        fitted = [self._against_rest(held, inside) for inside in members[len(members) == 2 :]]
        self.coef_, self.intercept_ = map(np.array, zip(*fitted, strict=True))
        return self

    def _against_rest(self, held: csr_matrix, inside: Floats) -> tuple[Floats, float]:
        p, q = inside @ held + self.alpha, (1 - inside) @ held + self.alpha
        ratios = np.log(p / p.sum() * q.sum() / q)
        features = csr_matrix((ratios[held.indices], held.indices, held.indptr), held.shape)
        svm = LinearSVC(C=self.C, dual=True, tol=0.05, random_state=self.random_state)
        weights = svm.fit(features, inside).coef_[0]
        blended = (1 - self.beta) * np.abs(weights).mean() + self.beta * weights
        return ratios * blended, self.beta * svm.intercept_[0]
