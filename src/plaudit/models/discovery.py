"""Find recurring subjects that an aspect set misses."""

import numpy as np
import polars as pl
import Stemmer

from plaudit.models.aspect_sets import GENERAL, Aspect
from plaudit.models.builtin import Encoded, asset, builtin
from plaudit.models.labels import NEUTRAL
from plaudit.models.mentions import AspectFinder
from plaudit.text.buffers import Texts, owners
from plaudit.text.clauses import ADJECTIVE, NOT_A_SUBJECT, VERB, clauses_of
from plaudit.text.rules import Rules
from plaudit.text.sentences import parse
from plaudit.text.tokens import WORD
from plaudit.text.vocabulary import WordClasses

FEWEST_REVIEWS, SMALLEST_SHARE = 8, 0.02
_ALIKE = 0.6  # the cosine between two words' meanings at which they name one subject
_DETERMINERS = "the a an my our their your his her"
# Nouns that any review uses and that nobody can fix.
_VAGUE = (
    "time day night week month year hour minute morning evening weekend end start thing way lot "
    "bit part one ones couple rest fact reason point case kind type sort side top front back past "
    "future first second last next other same whole world life people person family wife husband "
    "friend kid child daughter son man woman guy lady pet dog cat favorite favourite "
    "experience problem issue complaint review "
    "rating star idea choice option matter result job work deal use need chance mind sense "
    "surprise mistake pleasure joke shame plus thanks name number amount level try look visit "
    "area home house money help question situation decision difference moment birthday hand"
)


def _nouns(batch: Encoded, finder: AspectFinder, limit: int) -> pl.DataFrame:
    """How each of the `limit` commonest words is used: as a noun, judged, with no aspect."""
    clauses = clauses_of(batch.parsed)
    chances = builtin().score_spans(batch, clauses.bounds[:-1], clauses.bounds[1:])
    covered = np.zeros(len(chances), np.bool_)
    covered[finder.find(batch, clauses, builtin()).clause] = True
    content = (batch.parsed.tokens.kinds == WORD) & (clauses.classes & NOT_A_SUBJECT == 0)
    determiner = WordClasses([_DETERMINERS.split()]).find(batch.parsed.keys) > 0
    opened = np.roll(determiner | (clauses.classes & ADJECTIVE > 0), 1)
    rows = np.flatnonzero(content & (batch.ids < limit))
    clause = owners(clauses.bounds)[rows]
    return pl.DataFrame(
        {
            "id": batch.ids[rows],
            "review": batch.parsed.reviews[clauses.sentences[clause]],
            "noun": opened[rows],
            "determined": np.roll(determiner, 1)[rows],
            "subject": np.roll(clauses.classes & VERB > 0, -1)[rows],
            "head": ~np.roll(content, -1)[rows],
            "judged": chances.argmax(axis=1)[clause] != NEUTRAL,
            "missed": ~covered[clause],
        }
    )


def _label(words: list[str]) -> str:
    """The first word, in the plural if customers use that too."""
    return (f"{words[0]}s" if f"{words[0]}s" in words else words[0]).capitalize()


def discover(batch: Encoded, finder: AspectFinder, most: int) -> dict[str, Aspect]:
    """Up to `most` new aspects, commonest first, each a noun and the nouns that mean the like."""
    meaning = asset("cues")["meaning"].astype(np.float32)
    meaning /= np.linalg.norm(meaning, axis=1, keepdims=True)
    noun = pl.col("noun")
    # The general set is meant to be thin, so a subject may often share a clause with it.
    missed = 0.3 if finder.aspects.name == GENERAL else 0.5
    counts = (
        _nouns(batch, finder, len(meaning))
        .group_by("id")
        .agg(
            reviews=pl.col("review").filter("noun", "judged", "missed").n_unique(),
            noun=noun.mean(),
            subject=pl.col("subject").filter(noun).mean(),
            determined=pl.col("determined").mean(),
            head=pl.col("head").filter(noun).mean(),
            judged=pl.col("judged").mean(),
            missed=pl.col("missed").mean(),
        )
        .filter(noun > 0.2, pl.col("head") > 0.3, pl.col("judged") > 0.5, pl.col("missed") > missed)
        .filter(pl.col("reviews") >= 3, pl.col("determined") > 0.1, pl.col("subject") > 0.06)
        .sort("reviews", "id", descending=[True, False])
        .head(300)
    )
    ids = counts["id"].to_numpy().astype(np.int64)
    words = builtin().word_ids.words.take(ids).to_list()
    known = finder.aspects
    taken = Rules([_VAGUE.split(), known.ignore, *(a.words for a in known.aspects.values())])
    alone = parse(Texts.from_strings(words))
    free = np.ones(len(words), np.bool_)
    free[taken.match(alone.keys, alone.tokens.offsets[:-1], alone.tokens.offsets[1:]).span] = False
    free &= np.array([len(w) > 2 and w.isalpha() and w not in known.aspects for w in words], bool)

    stems = np.array(Stemmer.Stemmer("english").stemWords(words))
    fewest = max(FEWEST_REVIEWS, SMALLEST_SHARE * batch.parsed.tokens.texts.size)
    groups = []
    for lead in range(len(words)):
        if free[lead]:
            alike = free & ((meaning[ids] @ meaning[ids[lead]] > _ALIKE) | (stems == stems[lead]))
            free &= ~alike
            if (reviews := counts["reviews"].filter(alike).sum()) >= fewest:
                groups.append((-reviews, [words[i] for i in np.flatnonzero(alike)]))
    return {
        group[0]: Aspect(_label(group), group, discovered=True)
        for _, group in sorted(groups)[:most]
    }
