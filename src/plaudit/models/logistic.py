"""Logistic regression on n-grams."""

from collections.abc import Iterable
from copy import copy
from typing import Any, Self

from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from plaudit.errors import InputError
from plaudit.models.classifier import NgramClassifier, vectorizer_for
from plaudit.text.buffers import Positions, Texts
from plaudit.text.threads import in_parallel

# The solver waits on memory for so many values, and rows of unit length need no double precision.
_LARGE = 1_000_000


class Logistic(NgramClassifier):
    """L2-regularised logistic regression on raw texts; multinomial for three classes or more.

    Parameters
    ----------
    C
        The inverse strength of the penalty.
    weighting, ngram_range, min_df, max_features, sublinear_tf
        As in `Vectorizer`. By default `min_df` is 1, or 2 from a thousand texts up.
    class_weight
        ``"balanced"``, or a weight for each label.
    max_iter
        The most Newton steps.
    preprocessing
        `Vectorizer`'s preprocessing options, such as ``{"stem": True, "negation": True}``.

    Attributes
    ----------
    vectorizer_, coef_, intercept_
        The features and their weights; `largest_weights` lists the heaviest.

    Examples
    --------
    >>> model = Logistic().fit(["clean room", "dirty room"], ["positive", "negative"])
    >>> model.largest_weights(1).select("label", "ngram").rows()
    [('negative', 'dirty'), ('positive', 'clean')]
    """

    def __init__(
        self,
        C: float = 30.0,
        *,
        weighting: str = "tfidf",
        ngram_range: tuple[int, int] = (1, 2),
        min_df: float | None = None,
        max_features: int | None = None,
        sublinear_tf: bool = True,
        class_weight: str | dict[Any, float] | None = None,
        max_iter: int = 100,
        preprocessing: dict[str, Any] | None = None,
    ) -> None:
        self.C = C
        self.weighting = weighting
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.max_features = max_features
        self.sublinear_tf = sublinear_tf
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.preprocessing = preprocessing

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the texts `X` and their labels `y`."""
        self._require("C", 0, above=True)
        texts, codes = self._examples(X, y)
        return self._solve(self._vectorize(texts), codes)

    def fit_subsets(self, X: Any, y: Any, subsets: Iterable[Any]) -> tuple[list[Self], csr_matrix]:
        """Fit a copy on each subset of the rows, every one of which must hold all the classes.

        The copies share one vocabulary, which is learnt from all of `X` and without the labels.
        The features of `X` are given as well.
        """
        self._require("C", 0, above=True)
        texts, codes = self._examples(X, y)
        features = self._vectorize(texts)
        fits = in_parallel(lambda rows: copy(self)._solve(features[rows], codes[rows]), subsets)
        with threadpool_limits(1, "blas"):
            return list(fits), features

    def _vectorize(self, texts: Texts) -> csr_matrix:
        min_df = 1 + (texts.size >= 1000) if self.min_df is None else self.min_df
        shared = ("weighting", "ngram_range", "max_features", "sublinear_tf")
        self.vectorizer_ = vectorizer_for(
            self.preprocessing, {}, min_df=min_df, **{name: getattr(self, name) for name in shared}
        )
        features = self.vectorizer_.fit_transform(texts)
        if self.weighting == "tfidf" and features.nnz > _LARGE:
            features.data = features.data.astype("float32")
        return features

    def _solve(self, features: csr_matrix, codes: Positions) -> Self:
        try:
            weights = compute_sample_weight(self.class_weight, self.classes_[codes])
        except ValueError as error:
            raise InputError(
                f"class_weight must be 'balanced' or a dict with keys among "
                f"{self.classes_.tolist()}, not {self.class_weight!r}."
            ) from error
        solver = LogisticRegression(C=self.C, solver="newton-cg", max_iter=self.max_iter)
        solver.fit(features, codes, weights)
        self.coef_, self.intercept_ = solver.coef_.astype(float), solver.intercept_.astype(float)
        return self
