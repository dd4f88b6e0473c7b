"""Find the aspects that each clause speaks of, and name the problem in each complaint."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from plaudit.errors import InputError
from plaudit.models.aspect_sets import BUILT_IN, GENERAL, AspectSet, load_aspects, packaged
from plaudit.models.builtin import Encoded, asset
from plaudit.models.labels import NEUTRAL
from plaudit.models.network import Floats
from plaudit.models.scorer import Scorer
from plaudit.models.word_table import WordTable
from plaudit.text.buffers import Positions, offsets_of
from plaudit.text.clauses import ADJECTIVE, PERSON, Clauses
from plaudit.text.rules import Rules
from plaudit.text.sentences import Parsed
from plaudit.text.vocabulary import Keys

_DETECTED = 0.3  # a logit; above zero, as a sentence has several clauses to be wrong about
_SIGN_SHARE = 0.3  # of reviews, for a set to suit them
_ENOUGH_TO_DISCOVER = 100


class Mentions(NamedTuple):
    """Pairs of a clause and an aspect's position in its set, in order of clause."""

    clause: Positions
    aspect: Positions
    chances: Floats  # of the clause's labels


@cache
def _detectors() -> tuple[list[str], WordTable]:
    weights = asset("cues")
    return weights["names"].tolist(), WordTable(weights["cues"])


class AspectFinder:
    """An aspect set, ready to match."""

    def __init__(self, aspects: AspectSet) -> None:
        self.aspects, self.names = aspects, list(aspects.aspects)
        listed = list(aspects.aspects.values())
        self._rules = Rules([*(aspect.words for aspect in listed), aspects.ignore], longest=True)
        self._learned = {i: a.learned for i, a in enumerate(listed) if a.learned}
        self._checks = self._learned | {
            i: a.checked_by for i, a in enumerate(listed) if a.checked_by
        }
        used = {*self._learned.values(), *self._checks.values()}
        if used and (unknown := used - set(_detectors()[0])):
            raise InputError(f"No detector is called {sorted(unknown)}; use {_detectors()[0]}.")
        self._yields = [
            (i, self.names.index(other)) for i, a in enumerate(listed) for other in a.yields_to
        ]

    def find(self, batch: Encoded, clauses: Clauses, scorer: Scorer) -> Mentions:
        """The aspects of each clause: by its words, by a detector, or from the clause before.

        A neutral clause that a detector rejects only names the aspect in passing, as in "we left
        after breakfast", and is left out.
        """
        firsts, stops = clauses.bounds[:-1], clauses.bounds[1:]
        hits = self._rules.match(batch.parsed.keys, firsts, stops)
        count = len(self.names)
        found = np.zeros((count + 1, len(firsts)), np.bool_)
        found[hits.rule, hits.span] = True
        found = found[:count]
        doubted = np.zeros_like(found)
        if self._checks:
            names, table = _detectors()
            cues = table.sums(batch.ids, firsts, stops, peaks=len(names))
            logits = {name: cues[:, k] + cues[:, len(names) + k] for k, name in enumerate(names)}
            for aspect, name in self._learned.items():
                found[aspect] |= logits[name] > _DETECTED
            for aspect, name in self._checks.items():
                doubted[aspect] = logits[name] < _DETECTED
        for aspect, other in self._yields:
            found[aspect] &= ~found[other]

        # "The room was lovely, but tiny": the second clause is still about the first's subject.
        named = np.flatnonzero((hits.rule < count) & (clauses.classes[hits.token] & ADJECTIVE == 0))
        subject = np.full(len(firsts) + 1, -1)
        subject[hits.span[named[::-1]] + 1] = hits.rule[named[::-1]]
        follows = np.append(False, np.diff(clauses.sentences) == 0)
        bare = np.flatnonzero(follows & ~clauses.has_subject & (subject[:-1] >= 0))
        bare = bare[~found[:, bare].any(axis=0) & found[subject[bare], bare - 1]]
        bare = bare[clauses.held[bare] & PERSON == 0]
        found[subject[bare], bare] = True

        scored = np.flatnonzero(found.any(axis=0))
        place, aspect_of = np.nonzero(found[:, scored].T)
        chances = scorer.score_spans(batch, firsts[scored], stops[scored])[place]
        kept = ~doubted[aspect_of, scored[place]] | (chances.argmax(axis=1) != NEUTRAL)
        return Mentions(scored[place][kept], aspect_of[kept], chances[kept])

    @cached_property
    def _problems(self) -> tuple[list[str], Positions, Rules]:
        """Every problem's name, its aspect (-1 for the common list), and their rules."""
        listed = list(self.aspects.aspects.values())
        own = [(n, i, p) for i, aspect in enumerate(listed) for n, p in aspect.problems.items()]
        rows = own + [(name, -1, patterns) for name, patterns in packaged("faults").items()]
        names, owners, patterns = zip(*rows, strict=True)
        return list(names), np.array(owners), Rules(patterns)

    def problems(
        self, keys: Keys, firsts: Positions, stops: Positions, aspects: Positions
    ) -> tuple[list[str | None], Positions]:
        """Name what is wrong in each complaint: the names, and each complaint's position there.

        An aspect's own problems are tried in their order. One that has none uses the common list.
        """
        names, owners, rules = self._problems
        hits = rules.match(keys, firsts, stops)
        lists = np.where(np.isin(aspects, owners), aspects, -1)
        apt = owners[hits.rule] == lists[hits.span]
        first = np.full(len(firsts), len(names))
        np.minimum.at(first, hits.span[apt], hits.rule[apt])
        pairs, codes = np.unique(first * len(self.names) + aspects, return_inverse=True)
        labels = [in_sentence(aspect.label) for aspect in self.aspects.aspects.values()]
        return [
            names[rule].replace("{}", labels[aspect]) if rule < len(names) else None
            for rule, aspect in (divmod(pair, len(labels)) for pair in pairs.tolist())
        ], codes


def in_sentence(label: str) -> str:
    """A label as it reads in mid-sentence: "noise", but "Wi-Fi"."""
    return label.lower() if label[1:].islower() else label


def suitable_set(parsed: Parsed) -> AspectSet:
    """The built-in set whose signs most reviews show, or the general one if none suits.

    A few reviews are too little to discover aspects in, so they get whichever set names most.
    """
    sets = [load_aspects(name) for name in BUILT_IN]
    bounds = parsed.tokens.offsets

    def reviews_with(rules: list[list[str]]) -> Positions:
        hits = Rules(rules).match(parsed.keys, bounds[:-1], bounds[1:])
        return np.bincount(hits.rule, minlength=len(rules))

    signs = reviews_with([s.signs for s in sets])
    if len(bounds) > _ENOUGH_TO_DISCOVER:
        # A headline has little room for a sign, so short texts count for less.
        suits = signs.max() > _SIGN_SHARE * np.minimum(np.diff(bounds) / 40, 1).sum()
        return sets[signs.argmax()] if suits else load_aspects(GENERAL)
    named = reviews_with([aspect.words for s in sets for aspect in s.aspects.values()])
    starts = offsets_of(np.array([len(s.aspects) for s in sets]))[:-1]
    return sets[(2 * signs + np.add.reduceat(named, starts)).argmax()]
