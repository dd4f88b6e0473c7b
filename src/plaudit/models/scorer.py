"""One way to call any model: the built-in one, a hidden CRF, or a classifier of raw text."""

import os
from typing import Any, Protocol

import numpy as np

from plaudit.errors import InputError
from plaudit.models.builtin import Encoded, Scores, builtin
from plaudit.models.network import Floats
from plaudit.text.buffers import Positions, Texts


class Scorer(Protocol):
    """Gives probabilities of negative, neutral and positive, a row an item."""

    @property
    def english_only(self) -> bool:
        """Whether other languages must be kept from it."""

    def score_encoded(self, batch: Encoded) -> Scores:
        """Score a batch's sentences and reviews."""

    def score_spans(self, batch: Encoded, firsts: Positions, stops: Positions) -> Floats:
        """Score spans of tokens by their own words, never by the review around them."""


class _Classifier:
    """Scores every unit of text as a document of its own."""

    def __init__(self, model: Any) -> None:
        from plaudit.models.labels import sentiment_of

        if not hasattr(model, "classes_"):
            raise InputError(
                f"The model ({type(model).__name__}) is not a fitted classifier. "
                "Call fit first, or pass the path of a model that `plaudit train` saved."
            )
        self.model = model
        self.english_only = getattr(model, "english_only", getattr(model, "english_only_", False))
        self.labels = np.eye(3, dtype=np.float32)[sentiment_of(model.classes_)]

    def _score(self, texts: Texts) -> Floats:
        if not texts.size:
            return np.empty((0, 3), np.float32)
        given = texts if type(self.model).__module__.startswith("plaudit.") else texts.to_list()
        if hasattr(self.model, "predict_proba"):
            chances = self.model.predict_proba(given)
        else:
            chances = self.model.predict(given)[:, None] == self.model.classes_
        return (chances @ self.labels).astype(np.float32)

    def score_encoded(self, batch: Encoded) -> Scores:
        return Scores(self._score(batch.parsed.sentences()), self._score(batch.parsed.tokens.texts))

    def score_spans(self, batch: Encoded, firsts: Positions, stops: Positions) -> Floats:
        return self._score(batch.parsed.tokens.quote(firsts, stops))


def as_scorer(model: Any) -> Scorer:
    """Accept None for the built-in model, a saved model's path, or a fitted classifier."""
    if model is None:
        return builtin()
    if isinstance(model, str | os.PathLike):
        from plaudit.models.storage import load

        model = load(model)
    if hasattr(model, "as_scorer"):
        return model.as_scorer()
    return model if hasattr(model, "score_encoded") else _Classifier(model)
