"""Explain one text. Nothing here imports polars, so that the command starts quickly."""

import os
from typing import Any

import numpy as np

from plaudit.errors import InputError
from plaudit.models.aspect_sets import load_aspects
from plaudit.models.builtin import Encoded
from plaudit.models.labels import LABELS
from plaudit.models.language import ENGLISH, other_languages
from plaudit.models.mentions import AspectFinder, suitable_set
from plaudit.models.network import Floats
from plaudit.models.scorer import Scorer, as_scorer
from plaudit.text.buffers import Texts
from plaudit.text.clauses import clauses_of
from plaudit.text.sentences import parse_sentences
from plaudit.text.tokens import EMOTICON, KIND

LONGEST_TEXT = 100_000  # characters
_MOST_WORDS, _SMALLEST_EFFECT = 4, 0.1


def _verdict(chances: Floats) -> dict[str, Any]:
    return {"label": LABELS[chances.argmax()], "score": float(chances[2]) - float(chances[0])}


def _drivers(batch: Encoded, first: int, stop: int, scorer: Scorer) -> list[dict[str, Any]]:
    """Score a clause without each of its words in turn."""
    tokens = batch.parsed.tokens
    places = np.arange(first, stop)
    words = tokens.quote(places, places + 1).to_list()
    variants = [" ".join(words[:i] + words[i + 1 :]) or "." for i in range(len(words) + 1)]
    parsed, _ = parse_sentences(Texts.from_strings(variants), np.array([0, len(variants)]))
    chances = scorer.score_spans(Encoded(parsed), parsed.bounds[:-1], parsed.bounds[1:])
    scores = (chances[:, 2] - chances[:, 0]).astype(float)
    effects = (scores[-1] - scores[:-1]) * (tokens.flags[first:stop] & KIND <= EMOTICON)
    order = np.argsort(-np.abs(effects), kind="stable")[:_MOST_WORDS]
    floor = (
        min(_SMALLEST_EFFECT, np.abs(effects).max()) if abs(scores[-1]) > 0.3 else _SMALLEST_EFFECT
    )
    return [
        {"word": words[i], "effect": effects[i].item()} for i in order if abs(effects[i]) >= floor
    ]


def explain(
    text: str, *, aspects: str | os.PathLike[str] | None = None, model: Any = None
) -> dict[str, Any]:
    """Break one text's score down.

    Returns
    -------
    dict
        `label`, `score`, `language`, `aspect_set` and `clauses`. Each clause has its `text`,
        `label`, `score`, `aspects` and `words`. A word's `effect` is how far the clause's score
        falls without it.

    Examples
    --------
    >>> found = explain("Amazing view but the breakfast was disappointing", aspects="hotel")
    >>> [(clause["aspects"], clause["label"]) for clause in found["clauses"]]
    [(['view'], 'positive'), (['breakfast'], 'negative')]
    """
    if not isinstance(text, str) or len(text) > LONGEST_TEXT:
        raise InputError(f"explain takes one string of up to {LONGEST_TEXT:,} characters.")
    scorer, batch = as_scorer(model), Encoded.of(Texts.from_strings([text]))
    if not len(batch.ids):
        raise InputError("The text is blank. Give a review or a sentence to explain.")
    language = other_languages(batch).get(0, ENGLISH)
    if language != ENGLISH and scorer.english_only:
        return {
            "label": None,
            "score": None,
            "language": language,
            "aspect_set": None,
            "clauses": [],
        }
    clauses = clauses_of(batch.parsed)
    finder = AspectFinder(load_aspects(aspects) if aspects else suitable_set(batch.parsed))
    mentions = finder.find(batch, clauses, scorer)
    firsts, stops = clauses.bounds[:-1], clauses.bounds[1:]
    chances = scorer.score_spans(batch, firsts, stops)
    return _verdict(scorer.score_encoded(batch).reviews[0]) | {
        "language": language,
        "aspect_set": finder.aspects.name,
        "clauses": [
            {
                "text": clause,
                **_verdict(chances[c]),
                "aspects": [finder.names[a] for a in mentions.aspect[mentions.clause == c]],
                "words": _drivers(batch, firsts[c], stops[c], scorer),
            }
            for c, clause in enumerate(batch.parsed.tokens.quote(firsts, stops).to_list())
        ],
    }
