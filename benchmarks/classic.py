"""Accuracy, speed and memory of the classic methods, beside scikit-learn's.

python -m benchmarks.classic DATA [--accuracy-only | --speed-only]
"""

import argparse
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from benchmarks.measuring import race, table
from plaudit.models import NBSVM, FrequencyLogistic, Lexicon, Logistic, NaiveBayes
from plaudit.text import Vectorizer

Examples = tuple[list[str], np.ndarray]


RACE = ["plaudit (s)", "scikit-learn (s)", "Speed-up", "In CPU time"]


def _examples(frame: pl.DataFrame) -> Examples:
    return frame["text"].to_list(), np.array(frame["label"].to_list())


def _imdb(data: Path) -> tuple[Examples, Examples]:
    reviews = pl.read_parquet(data / "imdb.parquet")
    return _examples(reviews.filter(split="train")), _examples(reviews.filter(split="test"))


def _bayes_peer(alpha: float = 1, *, binary: bool = False) -> Any:
    return make_pipeline(CountVectorizer(binary=binary), MultinomialNB(alpha=alpha))


def _logistic_peer() -> Any:
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return make_pipeline(vectorizer, LogisticRegression(C=Logistic().C))


def _held_out(model: Any, train: Examples, test: Examples) -> float:
    return float(model.fit(*train).score(*test))


def _named(model: Any) -> str:
    return f"`{' '.join(repr(model).split())}`"


def accuracy(data: Path) -> None:
    """Print accuracy with each method's default settings, unless a row says otherwise."""
    movies = pl.read_parquet(data / "movie_polarity_v2.parquet")
    tweets = _examples(pl.read_parquet(data / "twitter_samples.parquet"))
    train, test = _imdb(data)

    def on_movies(model: Any) -> float:
        folds = PredefinedSplit(movies["fold"])
        return cross_val_score(model, *_examples(movies), cv=folds).mean()

    def on_tweets(model: Any) -> float:
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        return cross_val_score(model, *tweets, cv=folds).mean()

    on_imdb = partial(_held_out, train=train, test=test)
    sets = {on_movies: "Movie reviews, given folds", on_imdb: "IMDb", on_tweets: "Tweets, 5 folds"}
    no_faces = FrequencyLogistic(preprocessing={"emoticons": False})
    runs = [
        (on_movies, NaiveBayes(), _bayes_peer()),
        (on_movies, NaiveBayes(binary=True), _bayes_peer(binary=True)),
        (on_movies, NaiveBayes(binary=True, preprocessing={"stop_words": "english"}), None),
        (on_movies, NaiveBayes(binary=True, preprocessing={"negation": True}), None),
        (on_movies, NaiveBayes(binary=True, ngram_range=(1, 2)), None),
        (on_movies, NBSVM(), None),
        (on_movies, Lexicon(), None),
        (on_imdb, NaiveBayes(), _bayes_peer()),
        (on_imdb, Logistic(), _logistic_peer()),
        (on_imdb, NBSVM(), None),
        (on_imdb, Lexicon(), None),
        (on_tweets, FrequencyLogistic(), None),
        (on_tweets, no_faces, None),
    ]
    table(
        "Accuracy",
        ["Data", "Method", "plaudit", "scikit-learn"],
        ([sets[on], _named(ours), on(ours), on(peer) if peer else ""] for on, ours, peer in runs),
    )
    table(
        "Smoothing in naive Bayes, on the movie reviews",
        ["alpha", "Counts", "Binary", "scikit-learn, binary"],
        (
            [
                f"{alpha:g}",
                *(on_movies(NaiveBayes(alpha, binary=binary)) for binary in (False, True)),
                on_movies(_bayes_peer(alpha, binary=True)) if alpha else "",
            ]
            for alpha in (0, 0.001, 0.01, 0.1, 0.5, 1, 2, 5)
        ),
    )


def _added_memory(vectorizer: Any, data: Path) -> int:
    """The megabytes by which vectorising raises a fresh process's peak."""
    texts = _imdb(data)[0][0]
    vectorizer.fit_transform(texts[:50])
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    vectorizer.fit_transform(texts)
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return added >> (20 if sys.platform == "darwin" else 10)


def speed(data: Path) -> None:
    """Print times from lists of raw strings, and the vectorizers' memory."""
    vectorizers = Vectorizer(ngram_range=(1, 2)), TfidfVectorizer(ngram_range=(1, 2))
    # First, since a child process starts with its parent's peak.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        memory = list(pool.map(_added_memory, vectorizers, [data] * 2))
    table("Memory added by TF-IDF bigrams on IMDb", ["plaudit (MB)", "scikit-learn (MB)"], [memory])
    train, test = _imdb(data)
    jobs = {
        "Naive Bayes, fit and predict": [
            partial(_held_out, model, train, test) for model in (NaiveBayes(), _bayes_peer())
        ],
        "Logistic regression, fit and predict": [
            partial(_held_out, model, train, test) for model in (Logistic(), _logistic_peer())
        ],
        "TF-IDF of unigrams and bigrams, training split": [
            partial(vectorizer.fit_transform, train[0]) for vectorizer in vectorizers
        ],
    }
    table("Speed on IMDb", ["Job", *RACE], ([job, *race(*pair)] for job, pair in jobs.items()))


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description="Measure the classic methods.")
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--accuracy-only", action="store_true")
    parser.add_argument("--speed-only", action="store_true")
    arguments = parser.parse_args()
    if not arguments.accuracy_only:
        speed(arguments.data)
    if not arguments.speed_only:
        accuracy(arguments.data)


if __name__ == "__main__":
    main()
