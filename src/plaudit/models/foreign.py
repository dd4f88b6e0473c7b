"""Learn the overall sentiment of reviews in other languages from their own stars."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from plaudit.models.adaptation import FEWEST_A_SIDE, FEWEST_RATED, folds_of
from plaudit.models.labels import NEGATIVE, POSITIVE, sentiment_of_stars, sentiment_probabilities
from plaudit.models.language import identify
from plaudit.models.network import Floats
from plaudit.text.buffers import Texts
from plaudit.text.sentences import parse

FOLDS = 5
LOWEST_ACCURACY = 0.65  # balanced and held out
# Code-mixed text is given many unsure names. Those are pooled, with languages of few reviews.
THE_REST = "other"
_UNSPACED = ("ja", "zh", "th", "km", "lo", "my")  # where a word is several tokens


@dataclass(frozen=True)
class ForeignModel:
    """A classifier for each fold of one language's reviews, learnt from the other folds."""

    classifiers: list[Any]

    def probabilities(self, texts: Texts) -> Floats:
        """Negative against positive; the neutral column is zero."""
        folds, chances = folds_of(parse(texts), FOLDS), np.zeros((texts.size, 3), np.float32)
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            chances[rows] = sentiment_probabilities(self.classifiers[fold], texts.take(rows))
        return chances


def _learn(reviews: pl.DataFrame, language: str) -> tuple[ForeignModel, float] | None:
    classes = reviews["class"].to_numpy()
    sides = [classes == NEGATIVE, classes == POSITIVE]
    if len(classes) < FEWEST_RATED or min(side.sum() for side in sides) < FEWEST_A_SIDE:
        return None
    texts = Texts.from_series(reviews["text"])
    folds = folds_of(parse(texts), FOLDS)
    if any(len(set(folds[side])) < FOLDS for side in sides):
        return None

    pairs = list(combinations(range(FOLDS), 2))
    subsets = (~np.isin(folds, left_out) for left_out in [*range(FOLDS), *pairs])
    fits, features = _classifier(language).fit_subsets(texts, classes - 1, subsets)
    margins = [features @ fit.coef_[0] + fit.intercept_[0] for fit in fits]

    # On new text a classifier leans to the commoner side, however its training is weighted. Each
    # fold's threshold is set midway between the sides, on scores that are held out as well and
    # that never saw that fold.
    inner = np.zeros((FOLDS, len(classes)))
    for (a, b), margin in zip(pairs, margins[FOLDS:], strict=True):
        inner[a, folds == b], inner[b, folds == a] = margin[folds == b], margin[folds == a]
    right = np.zeros(len(classes), np.bool_)
    for fold in range(FOLDS):
        middle = np.mean([inner[fold, side & (folds != fold)].mean() for side in sides])
        fits[fold].intercept_ -= middle
        right |= (folds == fold) & ((margins[fold] > middle) == sides[1])
    return ForeignModel(fits[:FOLDS]), float(np.mean([right[side].mean() for side in sides]))


def _classifier(language: str) -> Any:
    from plaudit.models.logistic import Logistic

    return Logistic(ngram_range=(1, 3 if language in _UNSPACED else 2), class_weight="balanced")


def _surely_named(texts: pl.Series) -> bool:
    return bool(np.median(identify(texts.head(FEWEST_RATED))[1]) > 0.7)


def learn_languages(reviews: pl.DataFrame) -> tuple[dict[str, ForeignModel], list[dict[str, Any]]]:
    """Fit what can be fitted on non-English `text`, `stars` and `language`, and say how it went."""
    classes = pl.Series("class", sentiment_of_stars(reviews["stars"].to_numpy()))
    signed = reviews.with_columns(classes).filter(pl.col("class").is_in([NEGATIVE, POSITIVE]))
    sizes = signed["language"].value_counts().filter(pl.col("count") >= FEWEST_RATED)
    own = [
        code for code in sizes["language"] if _surely_named(signed.filter(language=code)["text"])
    ]
    named = pl.when(pl.col("language").is_in(own)).then("language")
    models, reports = {}, []
    for (language,), part in signed.group_by(
        named.otherwise(pl.lit(THE_REST)), maintain_order=True
    ):
        if learnt := _learn(part, language):
            model, accuracy = learnt
            kept = accuracy >= LOWEST_ACCURACY
            reports.append(
                {"language": language, "reviews": len(part), "accuracy": accuracy, "kept": kept}
            )
            if kept:
                models[language] = model
    return models, reports
