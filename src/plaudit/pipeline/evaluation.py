"""Compare methods, the built-in model and a majority baseline on held-out reviews."""

import os
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import polars as pl

from plaudit.errors import InputError
from plaudit.models.labels import LABELS, sentiment_probabilities
from plaudit.models.storage import load
from plaudit.pipeline.examples import read_examples
from plaudit.pipeline.methods import METHODS, method_named
from plaudit.pipeline.metrics import decide, measure
from plaudit.pipeline.privacy import masked
from plaudit.pipeline.scoring import score
from plaudit.pipeline.training import (
    LABELLED,
    Fitted,
    Progress,
    Split,
    described,
    fit_tuned,
    splits,
)
from plaudit.text.buffers import Positions
from plaudit.text.tfidf import Floats

HARD_SENTENCES = Path(__file__).parents[1] / "assets" / "hard_sentences.tsv"
MAJORITY, BUILT_IN, SAVED = "majority", "built-in", "saved"
_LISTED, _LONGEST_QUOTE = 10, 400


class _Majority:
    """Gives every text the training part's class shares."""

    classes_ = LABELS

    def __init__(self, split: Split) -> None:
        counts = np.bincount(split.train.filter(LABELLED)["sentiment"], minlength=len(LABELS))
        self.shares = counts / counts.sum()

    def predict_proba(self, texts: pl.Series) -> Floats:
        return np.tile(self.shares, (len(texts), 1))


class _BuiltIn(_Majority):
    """The built-in model, with the majority's answer for the languages that it declines."""

    def predict_proba(self, texts: pl.Series) -> Floats:
        chances = score(texts).select(f"p_{label}" for label in LABELS).to_numpy()
        return np.where(np.isnan(chances), self.shares, chances)


def evaluate(
    source: Any,
    methods: Sequence[str] | None = None,
    *,
    model: str | os.PathLike[str] | None = None,
    label: str | None = None,
    neutral: bool = False,
    folds: int | None = None,
    seed: int = 0,
    progress: Progress = lambda step: None,
    **columns: Any,
) -> dict[str, Any]:
    """Tune, fit and measure methods as `train` does, beside the built-in model and a baseline.

    Parameters
    ----------
    source, label, neutral, seed, **columns
        As for `train`.
    methods
        Keys of `plaudit.pipeline.methods.METHODS`. By default, all that learn from labels.
    model
        A saved model to measure as well. It must not have learnt from the test reviews.
    folds
        Cross-validate: every review is tested once, and each fold is tuned afresh.

    Returns
    -------
    What `plaudit evaluate --json` prints, with ``methods`` in order of accuracy. With folds, the
    settings, weights and answers to the hard sentences are the last fold's.

    Examples
    --------
    >>> texts = [f"Room {n} was {word}" for n in range(20) for word in ("clean", "dirty")]
    >>> found = evaluate(pl.DataFrame({"text": texts, "rating": [5, 1] * 20}), ["nbsvm"], folds=4)
    >>> {row["method"]: row["accuracy"] for row in found["methods"][::2]}
    {'nbsvm': 1.0, 'majority': 0.5}
    """
    names = list(methods or (name for name, method in METHODS.items() if not method.on_stars))
    names = [name for name in dict.fromkeys(names) if name not in (BUILT_IN, MAJORITY)]
    for name in names:
        method_named(name)
    saved = None if model is None else load(model)
    if model is not None and not hasattr(saved, "predict_proba"):
        raise InputError(f"{str(model)!r} is not a classifier. Make one with `plaudit train`.")

    def fit(name: str, split: Split) -> Fitted:
        ready = {MAJORITY: _Majority(split), BUILT_IN: _BuiltIn(split), SAVED: saved}
        return Fitted(ready[name], {}, 0.0) if name in ready else fit_tuned(name, split)

    progress("Reading")
    examples = read_examples(source, label, neutral, **columns)
    parts = splits(examples, folds, seed)
    tested, classes = pl.concat(split.test for split in parts), parts[0].classes
    hard = pl.read_csv(HARD_SENTENCES, separator="\t", comment_prefix="#", quote_char=None)
    results, answers = [], {}
    for name in [*names, *[SAVED] * (saved is not None), BUILT_IN, MAJORITY]:
        pieces, fitting, predicting = [], 0.0, 0.0
        for fold, split in enumerate(parts, 1):
            progress(f"Measuring {name}" + f", fold {fold} of {folds}" * bool(folds))
            fitted = fit(name, split)
            # First, so that loading the kernels is not timed.
            on_hard = decide(sentiment_probabilities(fitted.model, hard["text"]), classes)
            began = perf_counter()
            pieces.append(sentiment_probabilities(fitted.model, split.test["text"]))
            fitting, predicting = fitting + fitted.seconds, predicting + perf_counter() - began
        chances, answers[name] = np.vstack(pieces), pl.Series(LABELS).gather(on_hard)
        right = hard.select("kind", right=pl.col("label") == answers[name])
        results.append(
            {
                "method": name,
                **measure(tested, chances, classes),
                "settings": fitted.settings,
                "fit_seconds": fitting,
                "predict_seconds": predicting,
                "hard_accuracy": right["right"].mean(),
                "hard_kinds": dict(right.group_by("kind", maintain_order=True).mean().rows()),
                "mistakes": [] if name == MAJORITY else _mistakes(tested, chances, classes),
                **_learnt(fitted.model),
            }
        )
    return {
        **described(examples),
        "split": None if folds else parts[0].sizes,
        "folds": folds,
        "tested": tested.height,
        "methods": sorted(results, key=lambda result: -result["accuracy"]),
        "hard_sentences": hard.with_columns(answers=pl.DataFrame(answers).to_struct()).to_dicts(),
    }


def _learnt(model: Any) -> dict[str, Any]:
    weighs = hasattr(model, "largest_weights")
    return {
        "largest_weights": model.largest_weights(_LISTED).to_dicts() if weighs else [],
        "cost_curve": np.asarray(getattr(model, "cost_curve_", [])).tolist(),
    }


def _mistakes(tested: pl.DataFrame, chances: Floats, classes: Positions) -> list[dict[str, Any]]:
    """The wrong answers that a method was surest of."""
    said, names = decide(chances, classes), pl.Series(LABELS)
    among = np.maximum(chances[:, classes].sum(axis=1), 1e-12)
    worst = (
        tested.select(
            "text",
            "stars",
            label=names.gather(tested["sentiment"]),
            predicted=names.gather(said),
            confidence=chances[np.arange(len(said)), said] / among,
        )
        .filter(pl.col("label") != pl.col("predicted"))
        .sort("confidence", descending=True, maintain_order=True)
        .unique("text", keep="first", maintain_order=True)
        .head(_LISTED)
    )
    quotes = masked(worst["text"]).str.replace(rf"(?s)^(.{{{_LONGEST_QUOTE}}}).+", "${1}…")
    return worst.with_columns(text=quotes).to_dicts()
