"""Fit: learn everything that annotation needs from a bounded sample."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from plaudit.errors import InputError
from plaudit.insights.impact import flags_of, pilot_fit
from plaudit.insights.periods import Periods
from plaudit.models.adaptation import adapt
from plaudit.models.aspect_sets import GENERAL, AspectSet
from plaudit.models.builtin import Encoded
from plaudit.models.discovery import discover
from plaudit.models.foreign import learn_languages
from plaudit.models.language import other_languages
from plaudit.models.learnt import Learnt
from plaudit.models.mentions import AspectFinder, suitable_set
from plaudit.models.scorer import Scorer, as_scorer
from plaudit.models.telling import telling_words
from plaudit.models.topic_model import TopicModel, topic_table
from plaudit.pipeline.annotate import Fitted, judge, votes_of
from plaudit.pipeline.privacy import masked
from plaudit.pipeline.scoring import language_column
from plaudit.pipeline.settings import Settings
from plaudit.text.buffers import Texts
from plaudit.text.clauses import clauses_of
from plaudit.text.threads import in_parallel

CLOSE_READING = 4_000  # reviews of the sample, for aspects, topics and telling words
FEWEST_FOR_TOPICS = 50
_ADDED_TO_A_SET, _A_WHOLE_SET = 3, 12


@dataclass(frozen=True)
class SampleFindings:
    """What the sample showed, for the summary."""

    reviews: int
    adaptation: dict[str, Any]
    languages: list[dict[str, Any]]
    aspects_named: bool
    suggested: list[dict[str, Any]]
    topics: pl.DataFrame
    words: pl.DataFrame


def _encode(texts: pl.Series) -> list[Encoded]:
    def scored(chunk: Texts) -> Encoded:
        batch = Encoded.of(chunk)
        _ = batch.outputs  # worked out here, on the worker's thread
        return batch

    return list(in_parallel(scored, Texts.from_series(texts).chunks()))


def _languages(chunk: Texts) -> pl.Series:
    batch = Encoded.of(chunk)
    return language_column(np.diff(batch.parsed.offsets) > 0, other_languages(batch))


def _choose_aspects(batch: Encoded, named: AspectSet | None) -> tuple[AspectSet, list[Any]]:
    """The set to use. Discoveries join a set that plaudit chose, and are only offered otherwise."""
    chosen = named or suitable_set(batch.parsed)
    most = _A_WHOLE_SET if chosen.name == GENERAL else _ADDED_TO_A_SET
    found = discover(batch, AspectFinder(chosen), most)
    if named:
        return named, [{"aspect": name, "words": aspect.words} for name, aspect in found.items()]
    return replace(chosen, aspects=chosen.aspects | found), []


def _pilot(batch: Encoded, scorer: Scorer, aspects: AspectSet, stars: np.ndarray) -> np.ndarray:
    rated = ~np.isnan(stars)
    judged = judge(batch, clauses_of(batch.parsed), scorer, AspectFinder(aspects))
    votes = votes_of(judged, len(stars), len(aspects.aspects))
    return pilot_fit(flags_of(votes[rated]), stars[rated])


def fit(
    sample: pl.DataFrame, settings: Settings, periods: Periods, focus: str | None
) -> tuple[Fitted, SampleFindings]:
    """Choose or learn the model, the aspects and the topics."""
    sample = sample.with_columns(masked(sample["text"]))
    spoken = pl.concat(in_parallel(_languages, Texts.from_series(sample["text"]).chunks()))
    sample = sample.with_columns(spoken).drop_nulls("language")
    model, readable = settings.model, pl.col("language") == "en"
    if not as_scorer(model).english_only:
        readable = pl.col("language").is_not_null()
    sample, foreign = sample.filter(readable), sample.filter(~readable)

    earlier = settings.like or Learnt()
    adaptation = {"kept": False, "reason": "it was turned off, or a model was given"}
    languages, learnt_languages = earlier.languages, list[dict[str, Any]]()
    if settings.adapt:
        settings.progress("Learning your vocabulary")
        model, adaptation = adapt(_encode(sample["text"]), sample["stars"].to_numpy())
        languages, learnt_languages = learn_languages(foreign)

    settings.progress("Finding aspects and topics")
    close, scorer = sample.head(CLOSE_READING), as_scorer(model)
    texts, stars = Texts.from_series(close["text"]), close["stars"].to_numpy()

    def by_aspect() -> Any:
        batch = Encoded.of(texts)
        aspects, suggested = _choose_aspects(batch, settings.aspects)
        chances = scorer.score_encoded(batch).reviews
        return (
            aspects,
            suggested,
            _pilot(batch, scorer, aspects, stars),
            chances[:, 2] - chances[:, 0],
        )

    def by_word() -> Any:
        topics = earlier.topics
        if topics is None and len(close) >= FEWEST_FOR_TOPICS:
            with suppress(InputError):  # too few words in common
                topics = TopicModel().fit(texts)
        return topics, telling_words(texts, stars, 12).filter("clear").drop("clear")

    (aspects, suggested, pilot, scores), (topics, words) = in_parallel(
        lambda work: work(), [by_aspect, by_word]
    )
    table = topic_table(topics, texts, stars, scores) if topics and len(close) else _no_topics()
    learnt = Learnt(model, languages, topics)
    named = settings.aspects is not None
    return (
        Fitted(learnt, aspects, pilot, periods, focus, settings.by, settings.keep),
        SampleFindings(len(close), adaptation, learnt_languages, named, suggested, table, words),
    )


def _no_topics() -> pl.DataFrame:
    kinds = {"topic": int, "words": list[str], "coherence": float, "reviews": int}
    return pl.DataFrame(schema=kinds | dict.fromkeys(["share", "mean_rating", "sentiment"], float))
