"""How well predicted sentiment agrees with the labels."""

from typing import Any

import numpy as np
import polars as pl
from scipy.stats import binomtest

from plaudit.models.labels import LABELS, NEGATIVE, POSITIVE
from plaudit.text.buffers import Positions
from plaudit.text.tfidf import Floats


def decide(chances: Floats, classes: Positions) -> Positions:
    """The likeliest of `classes` in each row of negative, neutral and positive probabilities."""
    return classes[chances[:, classes].argmax(axis=1)]


def measure(examples: pl.DataFrame, chances: Floats, classes: Positions) -> dict[str, Any]:
    """Score predictions for labelled examples.

    The interval is Wilson's, at 95%. A row of ``confusion`` is a true class, and a column a
    predicted one. ``spearman`` is between stars and ``p_positive - p_negative``.

    Examples
    --------
    >>> examples = pl.DataFrame({"sentiment": [0, 0, 2], "stars": [1.0, 2.0, 5.0]})
    >>> found = measure(examples, np.eye(3)[[0, 2, 2]], np.array([0, 2]))
    >>> found["confusion"], found["classes"]["positive"]["precision"]
    ([[1, 1], [0, 1]], 0.5)
    """
    pairs = 3 * examples["sentiment"].to_numpy() + decide(chances, classes)
    confusion = np.bincount(pairs, minlength=9).reshape(3, 3)[np.ix_(classes, classes)]
    right, true, said = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    figures = {
        "precision": right / np.maximum(said, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + said, 1),
        "support": true,
    }
    low, high = binomtest(int(right.sum()), examples.height).proportion_ci(method="wilson")
    rated = examples.select("stars", score=chances[:, POSITIVE] - chances[:, NEGATIVE]).drop_nulls()
    spearman = rated.select(pl.corr("stars", "score", method="spearman").fill_nan(None)).item()
    return {
        "accuracy": float(right.sum() / examples.height),
        "accuracy_low": float(low),
        "accuracy_high": float(high),
        "macro_f1": float(figures["f1"].mean()),
        "spearman": spearman,
        "classes": {
            LABELS[code]: {name: values[i].item() for name, values in figures.items()}
            for i, code in enumerate(classes)
        },
        "confusion": confusion.tolist(),
    }
