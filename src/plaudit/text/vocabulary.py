"""Look spellings up without making Python strings of them."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from plaudit.text.buffers import Bytes, Positions, Texts
from plaudit.text.jit import kernel, load_word, step
from plaudit.text.tokens import PADDING, Tokens

Ids = NDArray[np.int32]
Keys = NDArray[np.uint64]

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_ALL = np.uint64(0xFFFFFFFFFFFFFFFF)


@step
def mix(key: np.uint64, value: np.uint64) -> np.uint64:
    """Fold a value into a 64-bit hash."""
    key = (key ^ value) * _ODD
    key = (key ^ key >> _HALF) * _ODD
    return key ^ key >> _HALF


@step
def key_of(letters: Bytes, start: int, end: int) -> np.uint64:
    """Hash ``letters[start:end]``, which PADDING readable bytes must follow."""
    key = np.uint64(end - start) * _ODD
    while end - start > 8:
        key = mix(key, load_word(letters, start))
        start += 8
    if start == end:
        return key
    return mix(key, load_word(letters, start) & _ALL >> np.uint64(64 - 8 * (end - start)))


@step
def slot_of(key: np.uint64, slots: Ids, keys: Keys) -> int:
    """The slot that holds `key`'s id, or the empty one (-1) where it belongs."""
    slot = np.int64(key >> _HALF) & len(slots) - 1
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = slot + 1 & len(slots) - 1
    return slot  # type: ignore[return-value]


@kernel
def _hash_all(letters: Bytes, offsets: Positions, keys: Keys) -> None:
    for i in range(len(keys)):
        keys[i] = key_of(letters, offsets[i], offsets[i + 1])


@kernel
def _insert(keys: Keys, slots: Ids) -> None:
    for i in range(len(keys)):
        slot = slot_of(keys[i], slots, keys)
        if slots[slot] < 0:
            slots[slot] = i


@kernel
def _find(wanted: Keys, slots: Ids, keys: Keys, ids: Ids) -> None:
    for i in range(len(ids)):
        ids[i] = slots[slot_of(wanted[i], slots, keys)]


def _hashes(letters: Bytes, offsets: Positions) -> Keys:
    keys = np.empty(len(offsets) - 1, np.uint64)
    _hash_all(letters, offsets, keys)
    return keys


def text_keys(texts: Texts) -> Keys:
    """A 64-bit hash of each text: the same on every run, and equal to `token_keys`'."""
    return _hashes(np.concatenate([texts.data, np.zeros(PADDING, np.uint8)]), texts.offsets)


def token_keys(tokens: Tokens) -> Keys:
    """A 64-bit hash of each token's spelling."""
    return _hashes(tokens.letters, tokens.spelt)


class Vocabulary:
    """Maps 64-bit keys to their positions; of equal keys, the first counts.

    Examples
    --------
    >>> Vocabulary.of(["bed", "room"]).find(text_keys(Texts.from_strings(["room", "x"]))).tolist()
    [1, -1]
    """

    def __init__(self, keys: Keys) -> None:
        self.keys = np.array(keys, np.uint64)
        # Mostly empty, so that a look-up seldom needs a second probe.
        size = max(1 << 14, 4 << len(keys).bit_length())
        self.slots: Ids = np.full(size, -1, np.int32)
        _insert(self.keys, self.slots)

    @classmethod
    def of(cls, spellings: Iterable[str]) -> Self:
        """The vocabulary of these spellings."""
        return cls(text_keys(Texts.from_strings(spellings)))

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Keys) -> Ids:
        """Each key's position, or -1."""
        ids = np.empty(len(keys), np.int32)
        _find(keys, self.slots, self.keys, ids)
        return ids


class WordClasses:
    """Marks words with a bit for each list that holds them: 1 for the first, 2, 4 and so on."""

    def __init__(self, lists: Sequence[Iterable[str]]) -> None:
        marks: dict[str, int] = {}
        for bit, words in enumerate(lists):
            for word in words:
                marks[word] = marks.get(word, 0) | 1 << bit
        self.vocabulary = Vocabulary.of(marks)
        self.bits = np.array([*marks.values(), 0], np.uint16)  # id -1 reads the last

    def find(self, keys: Keys) -> NDArray[np.uint16]:
        """The bits of each key's word."""
        return self.bits.take(self.vocabulary.find(keys))
