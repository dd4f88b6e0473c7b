"""The tokeniser: one pass over UTF-8 bytes, giving each token's place, kind and spelling.

A spelling is what models see. It is in lower case, with at most two of a letter in a row, and
"don't", "don’t", "dont" and "do n't" are all spelt "dont". Other endings ("'s", "'ll") are
tokens of their own, hyphens inside words are dropped, and in scripts without spaces each
character is a token.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plaudit.text import characters
from plaudit.text.buffers import Bytes, Positions, Texts
from plaudit.text.characters import (
    APOSTROPHE,
    BREAK,
    DIGIT,
    LETTER,
    PICTURE,
    SILENT,
    SPACE,
    TABLE_SIZE,
    TERMINATOR,
    UNSPACED,
)
from plaudit.text.jit import kernel, load_word, step, store_word, trailing_zeros
from plaudit.text.patterns import address_end, emoticon_end, is_clitic, is_word_byte

# The low bits of a token's flags hold its kind. Kinds up to EMOTICON say something.
WORD, NUMBER, EMOJI, EMOTICON, ADDRESS, HANDLE, STOP, MARK = range(8)
KIND = 7
CAPITAL, AFTER_SPACE, AFTER_BREAK = 8, 16, 32

PADDING = 8  # spellings are hashed eight bytes at a time
Table = NDArray[np.int32]

# A byte repeated eight times. Adding _FROM_A sets a byte's top bit from "a" up.
_LOW_BITS, _CASE_BITS, _TOP_BITS, _FROM_A, _PAST_Z = (
    np.uint64(0x0101010101010101 * byte) for byte in (1, 32, 128, 128 - 97, 128 - 123)
)


class Tokens(NamedTuple):
    """The tokens of a batch of texts, as flat arrays."""

    texts: Texts
    offsets: Positions  # text i holds tokens offsets[i]:offsets[i + 1]
    starts: Positions  # in bytes of texts.data
    ends: Positions
    flags: Bytes
    letters: Bytes  # token t is spelt letters[spelt[t]:spelt[t + 1]]; padded
    spelt: Positions

    @property
    def kinds(self) -> Bytes:
        """Each token's kind: WORD, NUMBER and so on."""
        return self.flags & np.uint8(KIND)

    @property
    def spellings(self) -> Texts:
        """Each token's spelling."""
        return Texts.of(self.letters, self.spelt)

    def quote(self, firsts: Positions, stops: Positions) -> Texts:
        """The text as written of each non-empty span of tokens ``firsts[i]:stops[i]``."""
        return self.texts.cut(self.starts[firsts], self.ends[stops - 1])


def tokenize(texts: Texts, *, lowercase: bool = True) -> Tokens:
    """Cut texts into tokens.

    Examples
    --------
    >>> tokenize(Texts.from_strings(["We could n't sleep, SOOOO loud :-("])).spellings.to_list()
    ['we', 'couldnt', 'sleep', ',', 'soo', 'loud', ':(']
    """
    # Room for a token a byte; pages that are never written cost nothing.
    room = len(texts.data) + 1
    offsets = np.empty(len(texts.offsets), np.int64)
    starts, ends, spelt = np.empty((3, room), np.int64)
    flags, letters = np.empty(room, np.uint8), np.empty(room + PADDING, np.uint8)
    folded = characters.LOWER if lowercase else characters.CASED
    tables = characters.KINDS, folded, characters.LOWER
    n = _scan(texts.data, texts.offsets, *tables, offsets, starts, ends, flags, letters, spelt)
    return Tokens(texts, offsets, starts[:n], ends[:n], flags[:n], letters, spelt[: n + 1])


@step
def decode(data: Bytes, i: int) -> tuple[int, int]:
    """The code point at byte i, and where the next one starts."""
    lead = data[i] + 0
    if lead < 0x80:
        return lead, i + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x7F >> size)
    for j in range(i + 1, i + size):
        point = point << 6 | data[j] & 0x3F
    return point, i + size


@step
def _encode(point: int, letters: Bytes, n: int) -> int:
    if point < 0x80:
        letters[n] = point
        return n + 1
    size = 2 + (point >= 0x800) + (point >= 0x10000)
    for j in range(n + size - 1, n, -1):
        letters[j] = 0x80 | point & 0x3F
        point >>= 6
    letters[n] = 0xF00 >> size & 0xFF | point
    return n + size


@step
def _plain_word(eight: np.uint64) -> tuple[int, np.uint64]:
    """Count the ASCII letters that open eight bytes (0 if one is tripled); lower their case."""
    small = eight | _CASE_BITS
    seven = small & ~_TOP_BITS
    others = ~((seven + _FROM_A) & ~(seven + _PAST_Z) & ~eight) & _TOP_BITS
    size = trailing_zeros(others) >> np.uint64(3)
    changes = (small ^ small >> np.uint64(8)) | (small ^ small >> np.uint64(16))
    tripled = (changes - _LOW_BITS) & ~changes & _TOP_BITS
    return np.int64(size) * (trailing_zeros(tripled) > trailing_zeros(others)), small


@step
def _word(
    data: Bytes, i: int, end: int, kinds: Bytes, folded: Table, letters: Bytes, n: int
) -> tuple[int, int]:
    """Spell the word or number at byte i; give where it ends, in data and in letters."""
    last = before = -1
    while i < end:
        point, after = decode(data, i)
        if point >= TABLE_SIZE:
            break
        kind, point = kinds[point], folded[point] + 0
        if kind == LETTER:
            if (point != last) | (point != before):
                n = _encode(point, letters, n)
        elif kind == SPACE or (after == end and kind != DIGIT):
            break
        elif kind == DIGIT:
            n = _encode(point, letters, n)
        elif kind == APOSTROPHE:
            contracted = last | 32 == 110 and data[after] | 32 == 116  # n't
            if not contracted or is_word_byte(data, after + 1, end):
                break
        elif kind != SILENT:
            inside_number = 48 <= last <= 57 and 48 <= data[after] <= 57
            if not (inside_number and (point == 44 or 46 <= point <= 58)):  # , . / :
                break
            n = _encode(point, letters, n)
        before, last, i = last, point, after
    return i, n


@step
def _stop(
    data: Bytes, i: int, end: int, kinds: Bytes, folded: Table, letters: Bytes, n: int
) -> tuple[int, int]:
    """Spell a run of terminators as one of  .  ..  !  !!  ?  ??  ?!"""
    count, cries, asks = 0, False, False
    while i < end:
        point, after = decode(data, i)
        if point >= TABLE_SIZE or kinds[point] != TERMINATOR:
            break
        count += 2 if point == 0x2026 else 1
        cries |= folded[point] == 33
        asks |= folded[point] == 63
        i = after
    letters[n] = 63 if asks else 33 if cries else 46
    letters[n + 1] = 33 if cries else letters[n]
    return i, n + 1 + (count > 1)


@kernel
def _scan(
    data: Bytes,
    bounds: Positions,
    kinds: Bytes,
    folded: Table,
    lower: Table,
    offsets: Positions,
    starts: Positions,
    ends: Positions,
    flags: Bytes,
    letters: Bytes,
    spelt: Positions,
) -> int:
    count = n = len(bounds) * 0  # not a literal, for which numba would compile each step again
    for row in range(len(bounds) - 1):
        first = offsets[row] = count
        i, end = bounds[row], bounds[row + 1]
        gap = AFTER_SPACE
        while i < end:
            start, spelling = i, n
            # Most tokens are a short ASCII word and a space: take those eight bytes at once.
            if i + 8 < len(data):
                size, word = _plain_word(load_word(data, i))
                if size > 0 and i + size < end and data[i + size] == 32:
                    capital = data[i] < 97
                    store_word(letters, n, word if folded[65] == 97 else load_word(data, i))
                    starts[count], ends[count], spelt[count] = i, i + size, n
                    flags[count] = gap | CAPITAL * capital
                    count, gap, i, n = count + 1, AFTER_SPACE, i + size + 1, n + size
                    continue
            point, i = decode(data, start)
            kind = kinds[point] if point < TABLE_SIZE else UNSPACED
            after_word = gap == 0 and count > first and flags[count - 1] & KIND <= NUMBER

            if kind <= DIGIT:
                i, n = _word(data, start, end, kinds, folded, letters, n)
                flag = NUMBER if kind == DIGIT else WORD | CAPITAL * (lower[point] != point)
                if i + 1 < end and data[i] != 32 and data[i + 1] != 32:
                    address = address_end(data, start, end)
                    if address > i:
                        letters[spelling], letters[spelling + 1] = 47, 47  # //
                        i, n, flag = address, spelling + 2, ADDRESS
                if n - spelling == 2 and i - start > 2 and count > first and gap == AFTER_SPACE:
                    loose = letters[spelling] | 32 == 110 and letters[spelling + 1] | 32 == 116
                    if loose and flags[count - 1] & KIND == WORD:  # could n't
                        ends[count - 1], gap = i, 0
                        continue
            elif SPACE <= kind <= BREAK:
                gap |= AFTER_SPACE if kind == SPACE else AFTER_SPACE | AFTER_BREAK
                continue
            elif kind == SILENT or point >= 0xE0000:
                if gap == 0 and count > first:
                    ends[count - 1] = i
                continue
            elif kind == TERMINATOR:
                i, n = _stop(data, start, end, kinds, folded, letters, n)
                flag = STOP
            elif kind <= PICTURE:
                n = _encode(point, letters, n)
                flag = WORD if kind == UNSPACED else EMOJI
            elif is_word_byte(data, i, end) and (
                (kind == APOSTROPHE and (after_word or is_clitic(data, i, end)))
                or (point == 64 and not after_word)
            ):
                letters[n] = folded[point]
                i, n = _word(data, i, end, kinds, folded, letters, n + 1)
                flag = HANDLE if point == 64 else WORD
                while flag == HANDLE and i < end and (data[i] == 95 or is_word_byte(data, i, end)):
                    i += 1
            elif point == 45 and after_word and is_word_byte(data, i, end):
                continue
            else:
                n = _encode(folded[point] + 0, letters, n)
                face = emoticon_end(data, start, end)
                if face > i:
                    letters[n] = data[face - 1]
                    i, n, flag = face, n + 1, EMOTICON
                else:
                    flag = MARK
                    while point < 0x80 and i < end and data[i] == point:
                        i += 1
            starts[count], ends[count], spelt[count] = start, i, spelling
            flags[count] = flag | gap
            count, gap = count + 1, 0
    offsets[len(bounds) - 1] = count
    spelt[count] = n
    return count
