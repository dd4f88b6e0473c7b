"""The other tools, each as a function from texts to labels and signed scores."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import plaudit
from plaudit.models.labels import LABELS
from training.label import model_labelled

Verdicts = tuple[np.ndarray, np.ndarray]
TRANSFORMER = "nlptown/bert-base-multilingual-uncased-sentiment"


def _from_scores(scores: list[float], neutral: float) -> Verdicts:
    signed = np.array(scores)
    return np.array(LABELS)[1 + (signed >= neutral) - (signed <= -neutral)], signed


def _from_chances(chances: np.ndarray) -> Verdicts:
    return np.array(LABELS)[chances.argmax(axis=1)], chances[:, 2] - chances[:, 0]


def ours(texts: list[str]) -> Verdicts:
    """plaudit; a text that it does not score counts as neutral."""
    scored = plaudit.score(texts)
    return scored["label"].fill_null("neutral").to_numpy(), scored["score"].fill_null(0).to_numpy()


def vader(texts: list[str]) -> Verdicts:
    """VADER, with its own thresholds."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyzer = SentimentIntensityAnalyzer()
    return _from_scores([analyzer.polarity_scores(text)["compound"] for text in texts], 0.05)


def textblob(texts: list[str]) -> Verdicts:
    """TextBlob's polarity."""
    from textblob import TextBlob

    return _from_scores([TextBlob(text).sentiment.polarity for text in texts], 0.1)


def fasttext_line(text: str) -> str:
    """A text as fastText wants it: lower case, with punctuation set apart."""
    return " ".join(
        "".join(c if c.isalnum() or c == "'" else f" {c} " for c in text.lower()).split()
    )


@cache
def fasttext_model(data: Path) -> Any:
    """fastText with its defaults, trained on the published model-labelled sentences."""
    import fasttext

    with tempfile.TemporaryDirectory() as folder:
        rows = model_labelled(data, Path(folder))
        labels, path = rows.select(LABELS).to_numpy().argmax(axis=1), Path(folder, "train.txt")
        lines = zip(labels, map(fasttext_line, rows["text"]), strict=True)
        path.write_text("".join(f"__label__{label} {line}\n" for label, line in lines))
        return fasttext.train_supervised(str(path), thread=2, verbose=0)


def fasttext(data: Path) -> Callable[[list[str]], Verdicts]:
    """See `fasttext_model`."""

    def predict(texts: list[str]) -> Verdicts:
        # Only the order of the labels is used: under NumPy 2, a batch's probabilities are wrong.
        names, _ = fasttext_model(data).predict(list(map(fasttext_line, texts)), k=3)
        return _from_chances(-np.argsort(names, axis=1))

    return predict


def transformer(texts: list[str]) -> Verdicts:
    """A BERT that predicts stars: 1-2 are negative, 3 neutral and 4-5 positive."""
    from scipy.special import softmax

    from training.label import encode

    stars = softmax(encode(TRANSFORMER, texts, classify=True), axis=1)
    return np.array(LABELS)[[0, 0, 1, 2, 2]][stars.argmax(axis=1)], stars @ [-1, -1, 0, 1, 1]
