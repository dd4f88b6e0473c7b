"""Vocabularies of n-grams, and the matrices that count them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from plaudit.text.buffers import Positions, Texts, offsets_of
from plaudit.text.columns import as_texts
from plaudit.text.jit import kernel, step
from plaudit.text.numbering import Numbering
from plaudit.text.preprocessing import Preprocessing, Terms
from plaudit.text.threads import in_parallel
from plaudit.text.vocabulary import Ids, Keys, Vocabulary, mix, slot_of, text_keys

Rows = tuple[Positions, Ids, Ids]  # a batch of a sparse matrix: offsets, columns and counts


class Ngrams:
    """A vocabulary of n-grams: n-gram i is made of ``words[parts[i]]``, padded with -1."""

    def __init__(self, words: list[str], parts: Ids) -> None:
        self.words, self.parts = words, parts

    def __len__(self) -> int:
        return len(self.parts)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        keys = np.empty(len(self), np.uint64)
        words = np.append(text_keys(as_texts(pl.Series(self.words, dtype=pl.String))), np.uint64(0))
        _fold(words[self.parts], keys)
        return Vocabulary(keys)

    def names(self, columns: Positions | slice = slice(None)) -> list[str]:
        """Spell out n-grams, with a space between words."""
        parts = self.parts[columns]
        names = np.array(self.words, object)[parts[:, 0]]
        later = np.array([*(" " + word for word in self.words), ""], object)
        for place in range(1, parts.shape[1]):
            names += later[parts[:, place]]
        return names.tolist()

    def count(self, texts: Texts, preprocessing: Preprocessing, *, binary: bool) -> csr_matrix:
        """Count these n-grams in each text, or with `binary` mark those that it holds."""
        vocabulary, sizes = self._vocabulary, (1, self.parts.shape[1])

        def rows(chunk: Texts) -> Rows:
            found = _find_ngrams(preprocessing, sizes, binary, chunk)
            return _known(found.offsets, vocabulary.find(found.keys), found.counts)

        return _matrix(in_parallel(rows, texts.chunks()), len(self))

    def union(self, other: Ngrams) -> tuple[Ngrams, Ids, Ids]:
        """Both vocabularies as one, and the column there of this one's n-grams and the other's."""
        places = self._vocabulary.find(other._vocabulary.keys)
        new = other.parts[places < 0]
        parts = np.vstack([self.parts, np.where(new < 0, -1, new + len(self.words))])
        places[places < 0] = np.arange(len(self), len(parts))
        merged, order = _alphabetical(pl.Series(self.words + other.words), parts)
        columns = _inverse(order, len(parts))
        return merged, columns[: len(self)], columns[places]


def learn_ngrams(
    texts: Texts,
    preprocessing: Preprocessing,
    sizes: tuple[int, int] = (1, 1),
    *,
    binary: bool = False,
    min_df: float = 1,
    max_df: float = np.inf,
    limit: int | None = None,
) -> tuple[Ngrams, csr_matrix, Positions]:
    """Find the n-grams that `min_df` to `max_df` texts hold, at most the `limit` commonest.

    Gives them in alphabetical order, their counts in each text, and how many texts hold each.

    Examples
    --------
    >>> ngrams, counts, _ = learn_ngrams(Texts.from_strings(["so so"]), Preprocessing(), (1, 2))
    >>> ngrams.names(), counts.toarray().tolist()
    (['so', 'so so'], [[2.0, 1.0]])
    """
    words, parts, batches = _discover(texts, preprocessing, sizes, binary)
    tallies = np.zeros((len(parts), 2), np.int64)
    for batch in batches:
        _tally(batch[1], batch[2], tallies)
    holders, totals = tallies.T
    kept = np.flatnonzero((holders >= min_df) & (holders <= max_df))
    ngrams, order = _alphabetical(words, parts.take(kept, axis=0))
    kept = kept[order]
    if limit is not None and limit < len(kept):
        commonest = np.sort(np.argsort(-totals[kept], kind="stable")[:limit])
        kept = kept[commonest]
        ngrams, _ = _alphabetical(words, parts[kept])
    columns = _inverse(kept, len(parts))

    def renumbered(rows: Rows) -> Rows:
        return _known(rows[0], columns.take(rows[1], out=rows[1]), rows[2])

    return ngrams, _matrix(in_parallel(renumbered, batches), len(kept)), holders[kept]


class _Found(NamedTuple):
    """Each text's distinct n-grams; one first starts at term ``origin // longest``."""

    terms: Terms
    offsets: Positions
    keys: Keys
    counts: Ids
    origins: Positions  # the remainder is the n-gram's length less one


def _find_ngrams(
    preprocessing: Preprocessing, sizes: tuple[int, int], binary: bool, texts: Texts
) -> _Found:
    terms = preprocessing.terms(texts)
    room, most = len(terms.keys) * sizes[1], int(np.diff(terms.offsets).max(initial=1)) * sizes[1]
    slots, offsets = np.empty(8 * most + 8, np.int32), np.empty_like(terms.offsets)
    keys, counts = np.empty(room, np.uint64), np.empty(room, np.int32)
    origins = np.empty(room, np.int64)
    (shortest, longest), out = sizes, (slots, offsets, keys, counts, origins)
    n = _count(terms.offsets, terms.keys, shortest, longest, int(not binary), *out)
    return _Found(terms, offsets, keys[:n], counts[:n], origins[:n])


def _discover(
    texts: Texts, preprocessing: Preprocessing, sizes: tuple[int, int], binary: bool
) -> tuple[pl.Series, Ids, list[Rows]]:
    """Number words and n-grams as they first appear, and count the n-grams."""
    word_ids, ngram_ids = Numbering(), Numbering()
    words, parts, batches = [], [], []
    for found in in_parallel(partial(_find_ngrams, preprocessing, sizes, binary), texts.chunks()):
        ids, new = ngram_ids.add(found.keys)
        starts, extras = np.divmod(found.origins[new], sizes[1])
        parts.append(np.full((len(new), sizes[1]), -1, np.int32))
        for place in range(sizes[1]):
            long_enough = np.flatnonzero(extras >= place)
            terms = starts[long_enough] + place
            parts[-1][long_enough, place], unseen = word_ids.add(found.terms.keys[terms])
            words.append(found.terms.spell(terms[unseen]))
        batches.append((found.offsets, ids, found.counts.copy()))
    return pl.concat(words), np.vstack(parts), batches


def _alphabetical(words: pl.Series, parts: Ids) -> tuple[Ngrams, Positions]:
    """Sort n-grams as their names would sort, keeping only the words that they use."""
    used = np.zeros(len(words) + 1, np.bool_)
    used[parts] = True
    spelt = words.filter(used[:-1])
    ranks = np.full(len(used), -1, np.int32)
    ranks[:-1][used[:-1]] = places = spelt.rank("dense").to_numpy() - 1
    distinct = spelt.gather(_inverse(places, places.max() + 1 if len(places) else 0))
    parts = ranks.take(parts)
    key = parts[:, 0].astype(np.int64)
    for place in range(1, parts.shape[1]):
        key = np.unique_inverse(key)[1] if place > 1 else key  # stay within 64 bits
        key = key * (len(spelt) + 1) + parts[:, place]
    order = np.argsort(key)
    return Ngrams(distinct.to_list(), parts.take(order, axis=0)), order


def _inverse(order: Positions, size: int) -> Ids:
    places = np.full(size, -1, np.int32)
    places[order] = np.arange(len(order))
    return places


def _known(offsets: Positions, columns: Ids, counts: Ids) -> Rows:
    size = _drop_unknown(offsets, columns, counts)
    return offsets, columns[:size], counts[:size]


def _matrix(batches: Iterable[Rows], width: int) -> csr_matrix:
    offsets, columns, counts = zip(*batches, strict=True)
    bounds = offsets_of(np.concatenate([np.diff(each) for each in offsets]))
    arrays = np.concatenate(counts, dtype=np.float64), np.concatenate(columns), bounds
    return csr_matrix(arrays, shape=(len(bounds) - 1, width))


@step
def _extend(key: np.uint64, word: np.uint64) -> np.uint64:
    return mix(key * np.uint64(0xD6E8FEB86659FD93), word)  # mix alone ignores the order


@kernel
def _fold(words: Keys, keys: Keys) -> None:
    for i in range(len(keys)):
        keys[i] = words[i, 0]
        for place in range(1, words.shape[1]):
            if words[i, place]:  # 0 is padding
                keys[i] = _extend(keys[i], words[i, place])


@kernel
def _count(
    bounds: Positions,
    terms: Keys,
    shortest: int,
    longest: int,
    repeat: int,
    scratch: Ids,
    offsets: Positions,
    keys: Keys,
    counts: Ids,
    origins: Positions,
) -> int:
    n = 0
    for row in range(len(bounds) - 1):
        offsets[row] = n
        first, stop = bounds[row], bounds[row + 1]
        # A table for this text alone stays in the fastest cache.
        size = 8
        while size < 4 * longest * (stop - first):
            size *= 2
        slots = scratch[:size]
        for slot in range(size):
            slots[slot] = -1
        for start in range(first, stop):
            key = terms[start]
            for extra in range(min(longest, stop - start)):
                key = _extend(key, terms[start + extra]) if extra else key
                if extra + 1 < shortest:
                    continue
                slot = slot_of(key, slots, keys)
                if slots[slot] >= 0:
                    counts[slots[slot]] += repeat
                else:
                    slots[slot], keys[n], counts[n], origins[n] = n, key, 1, start * longest + extra
                    n += 1
    offsets[len(bounds) - 1] = n
    return n


@kernel
def _tally(columns: Ids, counts: Ids, tallies: Positions) -> None:
    for i in range(len(columns)):
        tallies[columns[i], 0] += 1
        tallies[columns[i], 1] += counts[i]


@kernel
def _drop_unknown(offsets: Positions, columns: Ids, counts: Ids) -> int:
    n = start = 0
    for row in range(1, len(offsets)):
        for i in range(start, offsets[row]):
            column = columns[i]
            columns[n], counts[n] = column, counts[i]
            n += column >= 0
        start, offsets[row] = offsets[row], n
    return n
