"""Logistic regression on n-grams."""

from typing import Any, Self

from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from plaudit.errors import InputError
from plaudit.models.classifier import NgramClassifier, vectorizer_for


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
        try:
            weights = compute_sample_weight(self.class_weight, self.classes_[codes])
        except ValueError as error:
            raise InputError(
                f"class_weight must be 'balanced' or a dict with keys among "
                f"{self.classes_.tolist()}, not {self.class_weight!r}."
            ) from error
        min_df = 1 + (texts.size >= 1000) if self.min_df is None else self.min_df
        shared = ("weighting", "ngram_range", "max_features", "sublinear_tf")
        self.vectorizer_ = vectorizer_for(
            self.preprocessing, {}, min_df=min_df, **{name: getattr(self, name) for name in shared}
        )
        solver = LogisticRegression(C=self.C, solver="newton-cg", max_iter=self.max_iter)
        solver.fit(self.vectorizer_.fit_transform(texts), codes, weights)
        self.coef_, self.intercept_ = solver.coef_, solver.intercept_
        return self
