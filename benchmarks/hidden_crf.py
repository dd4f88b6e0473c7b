"""Sentence sentiment from stars, and the effect of adaptation.

python -m benchmarks.hidden_crf DATA [PART...]
"""

import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

import plaudit
from benchmarks.measuring import race, run_parts, table
from plaudit.models import DocumentAsSentences, HiddenCRF, VoteFlip
from plaudit.models.labels import LABELS
from training import corpora
from training.corpora import SKELETON
from training.reviews import rated


@cache
def _gold(data: Path) -> pl.DataFrame:
    return pl.read_parquet(data / "tackstrom_sentences.parquet").sort("doc_id", "position")


@cache
def _amazon(data: Path) -> pl.DataFrame:
    """The Amazon reviews, less any that holds a long test sentence."""
    tested = _gold(data).select(SKELETON).filter(pl.col("text").str.len_chars() > 40)["text"]
    reviews = rated(data).filter(source="amazon_reviews")
    return reviews.filter(~SKELETON.str.contains_any(tested.to_list())).sample(
        fraction=1, shuffle=True, seed=0
    )


def _labels(data: Path, model: Any) -> tuple[np.ndarray, np.ndarray]:
    documents = _gold(data).group_by("doc_id", maintain_order=True).agg("text")["text"]
    sentences = plaudit.score_sentences(documents.to_list(), model=model)["label"]
    reviews = plaudit.score(documents.list.join("\n"), model=model)["label"]
    return sentences.fill_null("neutral").to_numpy(), reviews.fill_null("neutral").to_numpy()


def _row(data: Path, name: str, said: np.ndarray, reviews: np.ndarray) -> list[object]:
    gold = _gold(data)
    truth, document = gold["label"].to_numpy(), gold["doc_id"].rle_id().to_numpy()
    draws = np.random.default_rng(0).multinomial(
        len(reviews), [1 / len(reviews)] * len(reviews), 1000
    )

    def ratio(top: np.ndarray, bottom: np.ndarray, owner: np.ndarray = document) -> str:
        top, bottom = (np.bincount(owner, x.astype(float), len(reviews)) for x in (top, bottom))
        low, high = np.percentile(draws @ top / np.maximum(draws @ bottom, 1), [2.5, 97.5])
        return f"{top.sum() / max(bottom.sum(), 1):.3f} ({low:.2f}-{high:.2f})"

    happy = (gold["doc_label"] == "positive").to_numpy()
    hidden, found = happy & (truth == "negative"), happy & (said == "negative")
    classes = gold.unique("doc_id", maintain_order=True)["doc_label"].to_numpy()
    return [
        name,
        ratio(said == truth, np.ones(len(truth))),
        " / ".join(f"{f1:.2f}" for f1 in f1_score(truth, said, labels=LABELS, average=None)),
        ratio(2 * (hidden & found), 1 * hidden + found),
        ratio(reviews == classes, np.ones(len(classes)), np.arange(len(classes))),
    ]


def sentences(data: Path) -> None:
    train, gold = _amazon(data), _gold(data)
    classes = gold.unique("doc_id", maintain_order=True)["doc_label"].to_numpy()
    models = {
        "VoteFlip": VoteFlip(),
        "DocumentAsSentences": DocumentAsSentences(),
        "Sentences that inherit their review's class": DocumentAsSentences(inherit=True),
        "Hidden CRF from stars alone, soft": HiddenCRF(None),
        "Hidden CRF from stars alone, hard": HiddenCRF(None, estimation="hard"),
        "Hidden CRF on the built-in model": HiddenCRF(),
    }
    rows = [
        _row(
            data, "Always neutral", np.full(len(gold), "neutral"), np.full(len(classes), "neutral")
        ),
        _row(data, "The review's true class", gold["doc_label"].to_numpy(), classes),
        _row(data, "Built-in model", *_labels(data, None)),
    ]
    rows += [
        _row(data, n, *_labels(data, m.fit(train["text"], train["stars"])))
        for n, m in models.items()
    ]
    header = [
        "",
        "Sentence accuracy",
        "F1 neg / neu / pos",
        "F1 of neg in pos reviews",
        "Review accuracy",
    ]
    table(f"Täckström sentences, after {len(train):,} Amazon reviews", header, rows)


def curve(data: Path) -> None:
    def row(size: int) -> list[object]:
        train = _amazon(data).head(size)
        fitted = (HiddenCRF(base).fit(train["text"], train["stars"]) for base in (None, "builtin"))
        return [
            size,
            *((_labels(data, m)[0] == _gold(data)["label"].to_numpy()).mean() for m in fitted),
        ]

    table(
        "Sentence accuracy by training size",
        ["Reviews", "From stars alone", "On the built-in model"],
        map(row, [300, 3000, 30_000]),
    )


def training_time(data: Path) -> None:
    texts, stars = _amazon(data)["text"].to_list(), _amazon(data)["stars"].to_numpy()
    peer = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), min_df=2), LogisticRegression())
    times = race(
        lambda: HiddenCRF().fit(texts, stars), lambda: peer.fit(texts, stars > 3), rounds=1
    )
    table(
        "Training on the Amazon reviews",
        ["HiddenCRF (s)", "TF-IDF bigram logistic (s)", "Speed-up"],
        [times[:3]],
    )


def adaptation(data: Path, split: str = "test") -> None:
    sets = corpora.labelled(data).filter(pl.col("label") != "mixed", split=split)

    def macro_f1(model: Any) -> dict[str, float]:
        said = sets.with_columns(
            said=plaudit.score_sentences([[t] for t in sets["text"]], model=model)["label"]
        )
        parts = said.drop_nulls("said").group_by("corpus")
        return {
            name: f1_score(part["label"], part["said"], average="macro") for (name,), part in parts
        }

    def row(source: str, size: int, shuffled: bool) -> list[object]:
        reviews = (
            _amazon(data)
            if source == "amazon_reviews"
            else rated(data).filter(source=source, held_out=False)
        )
        reviews = reviews.sample(min(size, len(reviews)), seed=0)
        stars = reviews["stars"].shuffle(0) if shuffled else reviews["stars"]
        with tempfile.TemporaryDirectory() as folder:
            plaudit.analyze(reviews.select("text", rating=stars), scale="1-5", output=folder)
            model = plaudit.load(Path(folder, "model")).model
        if model is None:
            return [source, f"{len(reviews):,}{', shuffled' * shuffled}", "not kept", "", ""]
        after = macro_f1(model)
        moves = {name: 100 * (after[name] - f1) for name, f1 in before.items()}
        worst = min(moves, key=moves.get)
        return [
            source,
            f"{len(reviews):,}{', shuffled' * shuffled}",
            "kept",
            f"{np.mean(list(moves.values())):+.2f}",
            f"{moves[worst]:+.2f} ({worst})",
        ]

    before = macro_f1(None)
    sources = ["hotels_tripadvisor", "yelp_restaurants", "amazon_reviews"]
    runs = [
        (s, *run)
        for s in sources
        for run in [(200, False), (2000, False), (50_000, False), (2000, True)]
    ]
    header = ["Adapted to", "Reviews", "Outcome", "Mean change", "Worst change"]
    table(
        "Adaptation: points of macro-F1 on the labelled sets", header, (row(*run) for run in runs)
    )


if __name__ == "__main__":
    run_parts(sentences, curve, training_time, adaptation)
