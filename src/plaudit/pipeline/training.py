"""Fit a method on the user's reviews, tuned on one part and measured on another."""

import os
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from plaudit.errors import InputError
from plaudit.models.labels import LABELS, sentiment_probabilities
from plaudit.models.storage import save, writable
from plaudit.pipeline.examples import check_enough, class_sizes, deal, read_examples, thinned
from plaudit.pipeline.methods import DEFAULT, method_named
from plaudit.pipeline.metrics import measure
from plaudit.text.buffers import Positions

Progress = Callable[[str], None]
TUNING_ROWS = 25_000  # more would seldom change the choice
LABELLED = pl.col("sentiment") >= 0


class Split(NamedTuple):
    """Three parts that share no text. Only `train` has unlabelled rows, for methods on stars."""

    train: pl.DataFrame
    validation: pl.DataFrame
    test: pl.DataFrame

    @property
    def classes(self) -> Positions:
        """The sentiments that the examples have."""
        return np.unique(pl.concat(self).filter(LABELLED)["sentiment"])

    @property
    def sizes(self) -> dict[str, int]:
        """The labelled examples in each part."""
        return {name: part.filter(LABELLED).height for name, part in self._asdict().items()}


class Fitted(NamedTuple):
    """A model, the settings that tuning chose for it, and the time of its last fit."""

    model: Any
    settings: dict[str, Any]
    seconds: float


class Trained(NamedTuple):
    """A fitted model, and what `plaudit train --json` prints about it."""

    model: Any
    summary: dict[str, Any]


def splits(examples: pl.DataFrame, folds: int | None, seed: int) -> list[Split]:
    """One 80/10/10 split; or one for each fold, with a ninth of the rest for validation."""
    if folds is not None and folds < 2:
        raise InputError(f"Cross-validation takes at least 2 folds, not {folds}.")
    check_enough(examples, folds or 0)
    parts, made = deal(examples, folds or 10, seed), []
    for fold in range(folds or 1):
        rest, test = examples.filter(parts != fold), examples.filter(parts == fold, LABELLED)
        spare = deal(rest, 9, seed) == 0
        made.append(Split(rest.filter(~spare), rest.filter(spare, LABELLED), test))
    return made


def fit_tuned(name: str, split: Split) -> Fitted:
    """Choose a method's settings by macro-F1 on the validation part, then fit on both parts."""
    method = method_named(name)

    def fit(settings: dict[str, Any], examples: pl.DataFrame) -> Any:
        examples = examples.filter(pl.col("stars").is_not_null() if method.on_stars else LABELLED)
        if examples.is_empty():
            raise InputError(f"{name} learns from stars. Name their column with --rating.")
        stars, labels = examples["stars"], np.array(LABELS)[examples["sentiment"]]
        targets = (stars + 0.5).cast(pl.Int64).to_numpy() if method.on_stars else labels
        return method.build(settings).fit(examples["text"], targets)

    def merit(settings: dict[str, Any]) -> float:
        chances = sentiment_probabilities(fit(settings, learning), judging["text"])
        return measure(judging, chances, classes)["macro_f1"]

    choices, classes = method.settings(), split.classes
    learning, judging = (thinned(part, TUNING_ROWS) for part in (split.train, split.validation))
    best = max(choices, key=merit) if len(choices) > 1 else choices[0]
    began = perf_counter()
    return Fitted(
        fit(best, pl.concat([split.train, split.validation])), best, perf_counter() - began
    )


def described(examples: pl.DataFrame) -> dict[str, Any]:
    """How many examples each class has, and how many texts have no label."""
    return {"examples": class_sizes(examples), "left_out": examples.filter(~LABELLED).height}


def train(
    source: Any,
    method: str = DEFAULT,
    *,
    output: str | os.PathLike[str] | None = None,
    label: str | None = None,
    neutral: bool = False,
    seed: int = 0,
    progress: Progress = lambda step: None,
    **columns: Any,
) -> Trained:
    """Fit a method on reviews, split 80/10/10 by class, with copies of a text on one side.

    Settings are tried on up to 25,000 training reviews, and chosen on the validation part. The
    model then learns from all of both parts, and is measured on the test part.

    Parameters
    ----------
    source, **columns
        As for `plaudit.read`.
    method
        A key of `plaudit.pipeline.methods.METHODS`.
    output
        Where to save the model.
    label
        A column of labels. By default, 4 and 5 stars are positive, and 1 and 2 negative.
    neutral
        Learn three stars as neutral, instead of leaving them out.

    Examples
    --------
    >>> texts = [f"Room {n} was {word}" for n in range(20) for word in ("clean", "dirty")]
    >>> model, summary = train(pl.DataFrame({"text": texts, "rating": [5, 1] * 20}), "naive-bayes")
    >>> summary["split"], summary["test"]["accuracy"]
    ({'train': 32, 'validation': 4, 'test': 4}, 1.0)
    """
    method_named(method)
    target = None if output is None else writable(output)
    progress("Reading")
    examples = read_examples(source, label, neutral, **columns)
    [split] = splits(examples, None, seed)
    progress(f"Tuning {method}")
    model, settings, seconds = fit_tuned(method, split)
    summary = {
        "method": method,
        "settings": settings,
        **described(examples),
        "split": split.sizes,
        "test": measure(
            split.test, sentiment_probabilities(model, split.test["text"]), split.classes
        ),
        "fit_seconds": seconds,
        "model": target and str(save(model, target)),
    }
    return Trained(model, summary)
