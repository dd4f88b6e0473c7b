"""The methods that `plaudit train` and `plaudit evaluate` know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from plaudit import models
from plaudit.errors import InputError


@dataclass(frozen=True)
class Method:
    """An estimator in `plaudit.models`, and the settings to try; the first wins a tie."""

    estimator: str
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    on_stars: bool = False  # it fits on stars from 1 to 5, not on labels

    def settings(self) -> list[dict[str, Any]]:
        """Every combination in the grid."""
        return [dict(zip(self.grid, each, strict=True)) for each in product(*self.grid.values())]

    def build(self, settings: Mapping[str, Any]) -> Any:
        """An unfitted estimator."""
        return getattr(models, self.estimator)(**settings)


METHODS = {
    "lexicon": Method("Lexicon", {"negation_window": [3, 1, 6]}),
    "naive-bayes": Method(
        "NaiveBayes", {"binary": [True], "ngram_range": [(1, 1), (1, 2)], "alpha": [1, 0.3, 0.1]}
    ),
    "frequency-logistic": Method("FrequencyLogistic"),
    "logistic": Method("Logistic", {"C": [30, 3], "class_weight": [None, "balanced"]}),
    "nbsvm": Method("NBSVM", {"C": [1, 0.1], "beta": [0.25, 1]}),
    "vote-flip": Method("VoteFlip"),
    "document-as-sentences": Method("DocumentAsSentences", on_stars=True),
    "hidden-crf": Method("HiddenCRF", on_stars=True),
    "hidden-crf-scratch": Method("HiddenCRF", {"base": [None]}, on_stars=True),
}
DEFAULT = "logistic"


def method_named(name: str) -> Method:
    """Look a method up, or say which there are."""
    if name not in METHODS:
        raise InputError(f"Unknown method {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
