"""Coherence and speed of topics from raw text, beside scikit-learn's.

python -m benchmarks.topics DATA [--accuracy-only]

Both sides' top ten words are judged alike: by NPMI over the same reviews, cut by scikit-learn's
tokeniser. The peer is also run on plaudit's vocabulary, which separates what the solver gains from
what leaving out filler does.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from benchmarks.classic import RACE
from benchmarks.measuring import race, table
from plaudit.models import Topics
from plaudit.models.topic_model import coherence
from plaudit.text.columns import as_texts

CORPORA = ("hotels_tripadvisor", "yelp_restaurants", "amazon_reviews", "service_reviews")
REVIEWS, TOPICS = 5000, 10


def _reviews(data: Path, name: str) -> list[str]:
    reviews = pl.read_parquet(data / f"{name}.parquet")
    if name == "hotels_tripadvisor":  # rows with a title hold nothing else
        reviews = reviews.filter(pl.col("title").is_null())
    return reviews["text"].drop_nulls().sample(REVIEWS, seed=1).to_list()


def _peer_solver(method: str, counts: Any, names: Any) -> list[list[str]]:
    if method == "nmf":
        model = NMF(TOPICS, random_state=0).fit(TfidfTransformer().fit_transform(counts))
    else:
        model = LatentDirichletAllocation(TOPICS, random_state=0).fit(counts)
    return np.asarray(names)[np.argsort(-model.components_)[:, :10]].tolist()


def _peer(method: str, texts: list[str]) -> list[list[str]]:
    counter = CountVectorizer(stop_words="english", min_df=5, max_df=0.6, max_features=3000)
    return _peer_solver(method, counter.fit_transform(texts), counter.get_feature_names_out())


def _npmi(topics: list[list[str]], texts: list[str]) -> float:
    columns = {word: i for i, word in enumerate({word for words in topics for word in words})}
    counts = CountVectorizer(vocabulary=columns).transform(texts)
    return np.mean([coherence(counts, [[columns[word] for word in words]]) for words in topics])


def _coherences(corpora: dict[str, list[str]]) -> Iterator[list[object]]:
    for name, texts in corpora.items():
        for method in ("nmf", "lda"):
            ours = Topics(TOPICS, method=method).fit(texts)
            alike = _peer_solver(
                method, ours.subjects_.count(as_texts(texts)), ours.subjects_.names
            )
            sides = ours.top_words_, _peer(method, texts), alike
            yield [name, method.upper(), *(_npmi(topics, texts) for topics in sides)]


def _speeds(corpora: dict[str, list[str]]) -> Iterator[list[object]]:
    for name, texts in corpora.items():
        for method in ("nmf", "lda"):
            ours = partial(Topics(TOPICS, method=method).fit, texts)
            yield [name, method.upper(), *race(ours, partial(_peer, method, texts), rounds=2)]


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description="Measure the topic models.")
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--accuracy-only", action="store_true")
    arguments = parser.parse_args()
    corpora = {name: _reviews(arguments.data, name) for name in CORPORA}
    task = f"{TOPICS} topics in {REVIEWS:,} reviews"
    sides = ["plaudit", "scikit-learn", "scikit-learn on plaudit's words"]
    table(f"NPMI coherence of {task}", ["Reviews", "Method", *sides], _coherences(corpora))
    if not arguments.accuracy_only:
        table(f"Time to find {task}", ["Reviews", "Method", *RACE], _speeds(corpora))


if __name__ == "__main__":
    main()
