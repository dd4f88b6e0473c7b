"""Annotate: one batch of reviews and the fitted parts in, row-level tables out. No other state."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plaudit.insights.periods import Periods
from plaudit.models.alerts import AlertFinder
from plaudit.models.aspect_sets import AspectSet
from plaudit.models.builtin import Encoded, builtin
from plaudit.models.foreign import THE_REST
from plaudit.models.labels import NEGATIVE, NEUTRAL
from plaudit.models.language import other_languages
from plaudit.models.learnt import Learnt
from plaudit.models.mentions import AspectFinder
from plaudit.models.network import Floats
from plaudit.models.scorer import Scorer
from plaudit.pipeline.privacy import masked
from plaudit.pipeline.scoring import language_column, sentiment_columns, span_columns
from plaudit.text.buffers import Positions, Texts
from plaudit.text.clauses import Clauses, clauses_of

_CHUNK_BYTES = 1 << 20  # small enough for a chunk's tokens to stay in the cache
_COMMON_WORDS = 2500
_CONTRADICTION = 0.95  # how far the text's score must be, the other way, from 1 or 5 stars


@dataclass(frozen=True)
class Fitted:
    """All that annotation and tallying need. It pickles, for Spark's executors."""

    learnt: Learnt
    aspects: AspectSet
    pilot: NDArray[np.float64]
    periods: Periods
    focus: str | None
    by: str | None
    keep: list[str]


class Judged(NamedTuple):
    """A batch's mentions."""

    review: Positions
    clause: Positions
    aspect: Positions
    chances: Floats


def judge(batch: Encoded, clauses: Clauses, scorer: Scorer, finder: AspectFinder) -> Judged:
    """Find and score the mentions."""
    mentions = finder.find(batch, clauses, scorer)
    return Judged(batch.parsed.reviews[clauses.sentences[mentions.clause]], *mentions)


def votes_of(judged: Judged, reviews: int, aspects: int) -> NDArray[np.int8]:
    """One vote for each review and aspect: the sign of its opinionated clauses' total score."""
    chances = judged.chances
    weight = (chances[:, 2] - chances[:, 0]) * (chances.argmax(axis=1) != NEUTRAL)
    totals = np.bincount(judged.review * aspects + judged.aspect, weight, reviews * aspects)
    return np.sign(totals).astype(np.int8).reshape(reviews, aspects)


class Annotated(NamedTuple):
    """A batch's tables. In all but `reviews`, `row` is a position in `reviews`."""

    reviews: pl.DataFrame  # review frame columns, with status, language, label, score, contradicts
    sentences: pl.DataFrame  # row, start, end, text, label, score
    mentions: pl.DataFrame  # the same, with sentence, aspect, problem, vote, tokens, rare_words
    alerts: pl.DataFrame  # row, start, end, text, sentence, kind


class Annotator:
    """The fitted parts, ready to run. One may be shared by threads."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted, self.scorer = fitted, fitted.learnt.as_scorer()
        self.finder, self.alerts = AspectFinder(fitted.aspects), AlertFinder(fitted.aspects.alerts)

    def __call__(self, reviews: pl.DataFrame) -> Annotated:
        """Annotate review frame rows that carry the checks' flags."""
        counted = ~pl.col("duplicate") & ~pl.col("unreadable")
        texts = Texts.from_series(masked(reviews.select(pl.when(counted).then("text"))["text"]))
        columns = reviews.select("cons_start", "cons_end", "pros_start", "pros_end")
        sides, parts, row, sentence = columns.fill_null(0).to_numpy(), [], 0, 0
        for chunk in texts.chunks(_CHUNK_BYTES):
            parts.append(self._chunk(chunk, sides[row : row + chunk.size], row, sentence))
            row, sentence = row + chunk.size, sentence + len(parts[-1].sentences)
        verdicts, *tables = (pl.concat(frames, rechunk=True) for frames in zip(*parts, strict=True))

        stars, score = pl.col("stars"), pl.col("score")
        status = (
            pl.when("unreadable").then(pl.lit("unreadable"))
            .when("duplicate").then(pl.lit("duplicate"))
            .when("readable").then(pl.lit("used"))
            .when(pl.col("language").is_not_null()).then(pl.lit("other_language"))
            .when(stars.is_not_null()).then(pl.lit("rating_only"))
            .otherwise(pl.lit("unreadable"))
        )  # fmt: skip
        against = ((stars > 4.5) & (score < -_CONTRADICTION)) | (
            (stars < 1.5) & (score > _CONTRADICTION)
        )
        reviews = reviews.drop("text").hstack(verdicts)
        return Annotated(
            reviews.with_columns(status=status, contradicts=against.fill_null(False)), *tables
        )

    def _chunk(
        self, texts: Texts, sides: Positions, first_row: int, first_sentence: int
    ) -> Annotated:
        batch = Encoded.of(texts)
        parsed, foreign = batch.parsed, other_languages(batch)
        present, scores = np.diff(parsed.offsets) > 0, self.scorer.score_encoded(batch)
        readable = present.copy()
        readable[list(foreign)] = not self.scorer.english_only
        scored = readable | self._score_foreign(texts, foreign, readable, scores.reviews)
        verdicts = pl.DataFrame(sentiment_columns(scores.reviews))
        verdicts = verdicts.select(pl.when(pl.Series(scored)).then(pl.all()).name.keep())
        verdicts = verdicts.hstack(
            [language_column(present, foreign), pl.Series("readable", readable)]
        )

        owner, bounds = parsed.reviews, parsed.bounds
        kept = np.flatnonzero(readable[owner])
        place = np.cumsum(readable[owner]) - 1 + first_sentence  # of each sentence, among the kept
        sentences = pl.DataFrame(
            {"row": owner[kept] + first_row}
            | span_columns(parsed, owner[kept], bounds[kept], bounds[kept + 1])
            | sentiment_columns(scores.sentences[kept])
        )
        clauses = clauses_of(parsed)

        def located(clause: Positions) -> pl.DataFrame:
            sentence = clauses.sentences[clause]
            spans = span_columns(
                parsed, owner[sentence], clauses.bounds[clause], clauses.bounds[clause + 1]
            )
            return pl.DataFrame(
                {"row": owner[sentence] + first_row, **spans, "sentence": place[sentence]}
            )

        judged = judge(batch, clauses, self.scorer, self.finder)
        judged = Judged._make(column[readable[judged.review]] for column in judged)
        mentions = located(judged.clause)
        _heed_columns(judged.chances, mentions["start"].to_numpy(), sides[judged.review])
        votes = votes_of(judged, texts.size, len(self.finder.names))
        mentions = mentions.with_columns(
            **sentiment_columns(judged.chances),
            aspect=pl.Series(self.finder.names).gather(judged.aspect),
            problem=self._problems(batch, clauses, judged),
            vote=votes[judged.review, judged.aspect],
            tokens=np.diff(clauses.bounds)[judged.clause],
            rare_words=np.add.reduceat(batch.ids > _COMMON_WORDS, clauses.bounds[:-1])[
                judged.clause
            ],
        )

        clause, kind = self.alerts.find(parsed, clauses)
        tone = builtin().score_spans(batch, clauses.bounds[clause], clauses.bounds[clause + 1])
        grave = readable[owner[clauses.sentences[clause]]] & (tone[:, 2] < 0.5)
        kinds = pl.Series("kind", self.alerts.kinds, pl.String).gather(kind[grave])
        return Annotated(verdicts, sentences, mentions, located(clause[grave]).hstack([kinds]))

    def _score_foreign(
        self, texts: Texts, foreign: dict[int, str], done: NDArray[np.bool_], chances: Floats
    ) -> NDArray[np.bool_]:
        """Put other languages' own models' results in `chances`, and mark the rows they scored."""
        models, scored = self.fitted.learnt.languages, np.zeros(texts.size, np.bool_)
        for language, model in models.items():
            mine = [
                row
                for row, code in foreign.items()
                if language == (code if code in models else THE_REST) and not done[row]
            ]
            if mine:
                chances[mine], scored[mine] = model.probabilities(texts.take(np.array(mine))), True
        return scored

    def _problems(self, batch: Encoded, clauses: Clauses, judged: Judged) -> pl.Series:
        rows = np.flatnonzero(judged.chances.argmax(axis=1) == NEGATIVE)
        spans = clauses.bounds[judged.clause[rows]], clauses.bounds[judged.clause[rows] + 1]
        names, found = self.finder.problems(batch.parsed.keys, *spans, judged.aspect[rows])
        codes = np.full(len(judged.clause), len(names))
        codes[rows] = found
        return pl.Series([*names, None], dtype=pl.String).gather(codes)


def _heed_columns(chances: Floats, starts: Positions, sides: Positions) -> None:
    """A bare "Breakfast" under "What did you dislike?" is a complaint, and likewise for praise."""
    for label, (first, stop) in zip((0, 2), (sides.T[:2], sides.T[2:]), strict=True):
        inside = (first <= starts) & (starts < stop)
        chances[inside, label] += 0.8 * chances[inside, NEUTRAL]
        chances[inside, NEUTRAL] *= 0.2
