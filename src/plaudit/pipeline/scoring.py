"""Score and split texts: the plain Python calls."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plaudit.errors import InputError
from plaudit.models.builtin import Encoded
from plaudit.models.labels import LABELS
from plaudit.models.language import ENGLISH, other_languages
from plaudit.models.network import Floats
from plaudit.models.scorer import Scorer, as_scorer
from plaudit.text.buffers import Positions, Texts, offsets_of, owners
from plaudit.text.columns import as_texts, check_column
from plaudit.text.sentences import Parsed, parse, parse_sentences
from plaudit.text.threads import in_parallel

_LABELS = pl.Series("label", LABELS)
_CHANCES = [f"p_{label}" for label in LABELS]
SCHEMA = pl.Schema(
    {"label": pl.String, **dict.fromkeys(["score", *_CHANCES], pl.Float64), "language": pl.String}
)
_ROWS = 16_384  # of a Python list, packed at a time while the threads score earlier ones
_FEW = 8


def sentiment_columns(chances: Floats) -> dict[str, Any]:
    """The label and score that go with each row of probabilities."""
    negative, neutral, positive = chances.T
    # An argmax along rows of three is many times slower.
    best = np.maximum(neutral > negative, (positive > np.maximum(negative, neutral)) * np.uint32(2))
    return {"label": _LABELS.gather(best), "score": np.subtract(positive, negative, dtype=float)}


def span_columns(parsed: Parsed, reviews: Positions, firsts: Positions, stops: Positions) -> Any:
    """Where spans of tokens start and end in their reviews, in characters, and their text."""
    tokens = parsed.tokens
    places = np.concatenate([tokens.starts[firsts], tokens.ends[stops - 1]])
    start, end = np.split(tokens.texts.characters(np.tile(reviews, 2), places), 2)
    return {"start": start, "end": end, "text": tokens.quote(firsts, stops).to_series()}


class _Scored(NamedTuple):
    chances: Floats
    present: NDArray[np.bool_]
    languages: dict[int, str]  # by row, where it is not English


def _joined(parts: list[_Scored]) -> _Scored:
    chances, present, languages = zip(*parts, strict=True)
    firsts = accumulate(map(len, present), initial=0)
    by_row = {
        first + row: code
        for some, first in zip(languages, firsts, strict=False)
        for row, code in some.items()
    }
    return _Scored(np.concatenate(chances), np.concatenate(present), by_row)


def _frame(parts: list[_Scored], scorer: Scorer) -> pl.DataFrame:
    chances, present, languages = parts[0] if len(parts) == 1 else _joined(parts)
    scored = present.copy()
    if scorer.english_only and languages:
        scored[list(languages)] = False
    if 0 < len(chances) <= _FEW:  # for a handful of rows, dicts are quicker than columns
        rows: list[dict[str, Any]] = [{} for _ in range(len(chances))]
        for i, (row, p) in enumerate(zip(rows, chances.tolist(), strict=True)):
            if scored[i]:
                row.update(zip(SCHEMA, (LABELS[p.index(max(p))], p[2] - p[0], *p), strict=False))
            row["language"] = languages.get(i, ENGLISH) if present[i] else None
        return pl.from_dicts(rows, SCHEMA)
    split = np.ascontiguousarray(chances.T, np.float64)
    frame = pl.DataFrame(sentiment_columns(chances) | dict(zip(_CHANCES, split, strict=True)))
    if not scored.all():
        frame = frame.select(pl.when(pl.Series(scored)).then(pl.all()).name.keep())
    return frame.hstack([language_column(present, languages)])


def language_column(present: NDArray[np.bool_], languages: dict[int, str]) -> pl.Series:
    """Each row's language: null where it is blank, English unless found to be another."""
    codes = present.astype(np.uint32)
    codes[list(languages)] = np.arange(len(languages)) + 2
    return pl.Series("language", [None, ENGLISH, *languages.values()], pl.String).gather(codes)


def _chunks(texts: Any) -> Iterator[Texts]:
    if isinstance(texts, list | tuple | pl.Series) and len(texts) > _ROWS:
        for start in range(0, len(texts), _ROWS):
            yield from as_texts(texts[start : start + _ROWS]).chunks()
    else:
        yield from as_texts(texts).chunks()


def score(texts: Any, *, model: Any = None) -> pl.DataFrame:
    """Score each text as negative, neutral or positive.

    Parameters
    ----------
    texts
        A list, a NumPy array, or a pandas, polars or Arrow column. Each text may be a clause, a
        sentence or a whole review.
    model
        A fitted classifier or the path of a saved one; by default, the built-in model.

    Returns
    -------
    polars.DataFrame
        A row a text: `label`, `score` (``p_positive - p_negative``), `p_negative`, `p_neutral`,
        `p_positive` and `language`. A missing or blank text gives nulls. So does text in
        another language under an English model, with `language` naming it.

    Examples
    --------
    >>> score(["The staff were not friendly", "Lovely quiet room", None])["label"].to_list()
    ['negative', 'positive', None]
    """
    scorer = as_scorer(model)

    def work(chunk: Texts) -> _Scored:
        batch = Encoded.of(chunk)
        offsets = batch.parsed.offsets
        chances = scorer.score_encoded(batch).reviews
        return _Scored(chances, offsets[1:] > offsets[:-1], other_languages(batch))

    return _frame(list(in_parallel(work, _chunks(texts))), scorer)


def score_sentences(
    documents: Iterable[Iterable[str | None]], *, model: Any = None
) -> pl.DataFrame:
    """Score ready-cut sentences, given as a list for each document.

    The result has a row a sentence, in order, with the columns of `score`. The built-in model
    scores each sentence by itself; a hidden CRF also weighs the document around it. The
    language is the document's.

    Examples
    --------
    >>> score_sentences([["Superb food.", "Rude waiter."]])["label"].to_list()
    ['positive', 'negative']
    """
    check_column(documents)
    listed = documents.to_pylist() if hasattr(documents, "to_pylist") else list(documents)
    if any(isinstance(document, str) for document in listed):
        raise InputError(
            "Expected a list of sentences for each document but found a string. "
            "Use plaudit.split to cut texts into sentences, or plaudit.score to score them whole."
        )
    lists = [list(document) if isinstance(document, Iterable) else [] for document in listed]
    scorer = as_scorer(model)

    def work(group: list[list[Any]]) -> _Scored:
        offsets = offsets_of(np.array([len(document) for document in group], np.int64))
        parsed, kept = parse_sentences(as_texts(list(chain.from_iterable(group))), offsets)
        batch = Encoded(parsed)
        chances = np.zeros((len(kept), 3), np.float32)
        chances[kept] = scorer.score_encoded(batch).sentences
        foreign, document = other_languages(batch), owners(offsets)
        rows = np.flatnonzero(np.isin(document, list(foreign)) & kept).tolist()
        return _Scored(chances, kept, {row: foreign[document[row]] for row in rows})

    groups = (lists[i : i + 1000] for i in range(0, len(lists) or 1, 1000))
    return _frame(list(in_parallel(work, groups)), scorer)


def split(texts: Any) -> pl.DataFrame:
    """Cut texts into sentences.

    Returns
    -------
    polars.DataFrame
        A row a sentence: `review` (the text's position, from 0), `start` and `end` (in
        characters) and `text`. A missing or blank text has no rows.

    Examples
    --------
    >>> split(["Room no. 12 was spotless.Breakfast was cold."]).rows()
    [(0, 0, 25, 'Room no. 12 was spotless.'), (0, 25, 44, 'Breakfast was cold.')]
    """

    def numbered() -> Iterator[tuple[int, Texts]]:
        before = 0
        for chunk in _chunks(texts):
            yield before, chunk
            before += chunk.size

    def work(item: tuple[int, Texts]) -> pl.DataFrame:
        parsed = parse(item[1])
        reviews = parsed.reviews
        spans = span_columns(parsed, reviews, parsed.bounds[:-1], parsed.bounds[1:])
        return pl.DataFrame({"review": reviews + item[0], **spans})

    return pl.concat(in_parallel(work, numbered()), rechunk=False)
