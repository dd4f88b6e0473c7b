"""Give every token a row in the built-in model's tables, whether or not its word is known."""

import numpy as np

from plaudit.text.buffers import Bytes, Positions, Texts
from plaudit.text.jit import kernel, step
from plaudit.text.sentences import Parsed
from plaudit.text.tokens import KIND, PADDING, WORD
from plaudit.text.vocabulary import Ids, Keys, Vocabulary, key_of, slot_of, text_keys

# After the known words come rows for unknown tokens: one for each kind, then words by ending.
# The row of the kind WORD is for words in other scripts than Latin.
KIND_ROWS, ENDING_ROWS = 8, 256
_LONGEST = 40
_FIRST_NON_LATIN_BYTE = 0xCE


class WordIds:
    """The rows of `words`, which are spellings with the commonest first.

    An unknown word falls back on the commonest word that differs from it only in doubled
    letters ("amaazing", "dissapointed"), and then on its last three letters.
    """

    def __init__(self, words: Texts) -> None:
        self.words = words
        self.first_ending = words.size + KIND_ROWS
        self.rows = self.first_ending + ENDING_ROWS
        loose = np.empty(words.size, np.uint64)
        _loose_keys(np.array(words.data), words.offsets, _scratch(), loose)
        self.vocabulary, nearly = Vocabulary(text_keys(words)), Vocabulary(loose)
        self._tables = self.vocabulary.slots, self.vocabulary.keys, nearly.slots, nearly.keys

    def __call__(self, parsed: Parsed) -> Ids:
        """Each token's row."""
        tokens, ids = parsed.tokens, np.empty(len(parsed.keys), np.int32)
        _identify(
            parsed.keys, tokens.flags, tokens.letters, tokens.spelt, *self._tables, _scratch(), ids
        )
        return ids


def _scratch() -> Bytes:
    return np.empty(_LONGEST + PADDING, np.uint8)


@step
def _loose_key(letters: Bytes, start: int, end: int, scratch: Bytes) -> np.uint64:
    size = zero = start * 0
    for i in range(start, end):
        if size < _LONGEST and (i == start or letters[i] != letters[i - 1]):
            scratch[size] = letters[i]
            size += 1
    return key_of(scratch, zero, size)


@kernel
def _loose_keys(letters: Bytes, offsets: Positions, scratch: Bytes, keys: Keys) -> None:
    for i in range(len(keys)):
        keys[i] = _loose_key(letters, offsets[i], offsets[i + 1], scratch)


@kernel
def _identify(
    keys: Keys,
    flags: Bytes,
    letters: Bytes,
    spelt: Positions,
    slots: Ids,
    known: Keys,
    loose_slots: Ids,
    loose: Keys,
    scratch: Bytes,
    ids: Ids,
) -> None:
    for t in range(len(ids)):
        row = slots[slot_of(keys[t], slots, known)] + 0
        if row < 0:
            start, end, kind = spelt[t], spelt[t + 1], flags[t] & KIND
            latin = letters[start] < _FIRST_NON_LATIN_BYTE
            if kind != WORD or not latin:
                row = len(known) + kind
            else:
                key = _loose_key(letters, start, end, scratch)
                row = loose_slots[slot_of(key, loose_slots, loose)] + 0
                if row < 0:
                    ending = key_of(letters, end - 3 if end - 3 > start else start, end)
                    row = len(known) + KIND_ROWS + (np.int64(ending) & ENDING_ROWS - 1)
        ids[t] = row
