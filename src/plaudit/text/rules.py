"""Find phrases in spans of tokens.

A pattern is a phrase ("front desk"), a choice of phrases ("lift|elevator"), or several of those
joined by " + ", which must all occur in the span. A phrase also matches its plural.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plaudit.errors import InputError
from plaudit.text.buffers import Positions, Texts, offsets_of
from plaudit.text.jit import kernel
from plaudit.text.tokens import tokenize
from plaudit.text.vocabulary import Ids, Keys, Vocabulary, mix, slot_of, token_keys

MOST_PARTS = 8
_RULE, _PATTERN, _PART, _ALL_PARTS = range(4)  # columns of an entry


class Hits(NamedTuple):
    """Each rule's first match in each span, in order of span."""

    span: Positions
    rule: Positions
    token: Positions  # where the phrase starts; for several parts, the first part
    stop: Positions  # where the phrase that completed the match ends


def _plurals(phrase: str) -> list[str]:
    last = phrase.rsplit(" ", 1)[-1]
    if len(last) < 2 or not last.isalpha():
        return []
    if last.endswith(("s", "x", "ch", "sh")):
        return [phrase + "es"]
    return [phrase[:-1] + "ies" if last[-1] == "y" and last[-2] not in "aeiou" else phrase + "s"]


class Rules:
    """Rules, each a list of patterns, ready to match.

    With `longest`, a phrase claims its words, so that "room service" is not also "room".

    Examples
    --------
    >>> from plaudit.text.sentences import parse
    >>> parsed = parse(Texts.from_strings(["Slow room service", "We heard the neighbours"]))
    >>> rules = Rules([["room"], ["room service"], ["hear|heard + neighbour"]], longest=True)
    >>> rules.match(parsed.keys, parsed.bounds[:-1], parsed.bounds[1:]).rule.tolist()
    [1, 2]
    """

    def __init__(self, rules: Sequence[Sequence[str]], *, longest: bool = False) -> None:
        phrases, entries = [], []
        patterns = [(rule, pattern) for rule, listed in enumerate(rules) for pattern in listed]
        for number, (rule, pattern) in enumerate(patterns):
            parts = [[p.strip().lower() for p in part.split("|")] for part in pattern.split(" + ")]
            if len(parts) > MOST_PARTS or not all(map(all, parts)):
                raise InputError(
                    f"The pattern {pattern!r} has an empty phrase, or over {MOST_PARTS} parts. "
                    'Write it like "front desk", "lift|elevator" or "hear + next door".'
                )
            for bit, part in enumerate(parts):
                forms = [form for phrase in part for form in (phrase, *_plurals(phrase))]
                phrases += forms
                entries += [(rule, number, 1 << bit, (1 << len(parts)) - 1)] * len(forms)
        tokens = tokenize(Texts.from_strings(phrases))
        prefixes = token_keys(tokens)
        _chain(prefixes, tokens.offsets)
        self._prefixes = Vocabulary(prefixes)
        spelt = np.diff(tokens.offsets) > 0
        ends = self._prefixes.find(prefixes[tokens.offsets[1:][spelt] - 1])
        table = np.array(entries, np.int64).reshape(-1, 4)[spelt]
        self._entries = table[np.argsort(ends, kind="stable")]
        self._offsets = offsets_of(np.bincount(ends, minlength=len(prefixes)))
        self._counts, self._longest = (len(rules), len(patterns)), longest

    def match(self, keys: Keys, firsts: Positions, stops: Positions) -> Hits:
        """Match every rule against each span ``keys[firsts[i]:stops[i]]``."""
        tables = self._prefixes.slots, self._prefixes.keys, self._offsets, self._entries
        room = len(firsts) + 16
        while True:
            fired, seen = np.full(self._counts[0], -1), np.full((self._counts[1], 3), -1)
            hits = np.empty((4, room), np.int64)
            count = _match(keys, firsts, stops, *tables, self._longest, fired, seen, hits)
            if count <= room:
                return Hits(*hits[:, :count])
            room = count


@kernel
def _chain(keys: Keys, offsets: Positions) -> None:
    """Turn each token's key into the key of its phrase so far."""
    for phrase in range(len(offsets) - 1):
        for t in range(offsets[phrase] + 1, offsets[phrase + 1]):
            keys[t] = mix(keys[t - 1] + keys[t - 1], keys[t])


@kernel
def _match(
    keys: Keys,
    firsts: Positions,
    stops: Positions,
    slots: Ids,
    known: Keys,
    offsets: Positions,
    entries: NDArray[np.int64],
    longest: bool,
    fired: Positions,
    seen: NDArray[np.int64],
    hits: NDArray[np.int64],
) -> int:
    count = 0
    for span in range(len(firsts)):
        claimed = 0
        for t in range(firsts[span], stops[span]):
            if slots[slot_of(keys[t], slots, known)] < 0 or t < claimed:
                continue
            # The first walk finds the longest whole pattern; the second records matches.
            for recording in range(0 if longest else 1, 2):
                key, end = keys[t], t + 1
                prefix = slots[slot_of(key, slots, known)]
                while prefix >= 0:
                    for e in range(offsets[prefix], offsets[prefix + 1]):
                        rule, pattern = entries[e, _RULE], entries[e, _PATTERN]
                        if not recording:
                            claimed = end if entries[e, _ALL_PARTS] == 1 else claimed
                        elif end >= claimed and fired[rule] != span:
                            if seen[pattern, 0] != span:
                                seen[pattern, 0], seen[pattern, 1] = span, 0
                            seen[pattern, 1] |= entries[e, _PART]
                            if entries[e, _PART] == 1:
                                seen[pattern, 2] = t
                            if seen[pattern, 1] == entries[e, _ALL_PARTS]:
                                fired[rule] = span
                                if count < hits.shape[1]:
                                    hits[0, count], hits[1, count] = span, rule
                                    hits[2, count], hits[3, count] = seen[pattern, 2], end
                                count += 1
                    if end == stops[span]:
                        break
                    key, end = mix(key + key, keys[end]), end + 1
                    prefix = slots[slot_of(key, slots, known)]
    return count
