"""A hash of what a text says, whatever its case, spacing and punctuation."""

import numpy as np
from numpy.typing import NDArray

from plaudit.text.buffers import Bytes, Positions, Texts
from plaudit.text.characters import DIGIT, KINDS, LOWER, PICTURE, TABLE_SIZE, UNSPACED
from plaudit.text.jit import kernel
from plaudit.text.tokens import decode
from plaudit.text.vocabulary import Keys, mix

_BASE = np.uint64(0x100000001B3)


def fingerprints(texts: Texts) -> tuple[Keys, Positions]:
    """Each text's hash and its number of words; two unspaced characters count as a word."""
    keys, words = np.empty(texts.size, np.uint64), np.empty(texts.size, np.int64)
    _fingerprint(*texts, KINDS, LOWER, keys, words)
    return keys, words


@kernel
def _fingerprint(
    data: Bytes,
    offsets: Positions,
    kinds: Bytes,
    lower: NDArray[np.int32],
    keys: Keys,
    words: Positions,
) -> None:
    for row in range(len(keys)):
        key, halves, inside = _BASE, 0, False
        i, end = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        while i < end:
            point = data[i] + 0
            if point < 0x80:
                i += np.uint64(1)
            else:
                point, after = decode(data, np.int64(i))  # type: ignore[arg-type]
                point, i = point % TABLE_SIZE, np.uint64(after)
            kind = kinds[np.uint64(point)]
            # Written without branches, which spaces would defeat.
            counts = np.uint64((kind <= UNSPACED) | (kind == PICTURE))
            key += ((key * _BASE + np.uint64(lower[np.uint64(point)])) - key) & -counts
            halves += 2 * ((kind <= DIGIT) > inside) + (kind == UNSPACED)
            inside = kind <= DIGIT
        keys[row], words[row] = mix(key, _BASE), halves // 2
