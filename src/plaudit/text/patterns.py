"""Tokens that punctuation would otherwise break up: addresses, emoticons and word endings."""

import numpy as np

from plaudit.text.buffers import Bytes
from plaudit.text.jit import step

# Bounding the look ahead keeps the tokeniser linear on text such as "a.a.a.a".
_LONGEST_HOST = 80


def _packed(words: str) -> np.ndarray:
    return np.array([int.from_bytes(word.encode()) for word in words.split()], np.int64)


def _byte_set(members: bytes) -> np.ndarray:
    return np.bincount(list(members), minlength=256).astype(np.bool_)


# Only endings that are not words as well, so that "clean.It" stays two sentences.
_DOMAINS = _packed("com org net edu gov io co uk eu ca nl ch fr au nz info biz html jpg png pdf")
_CLITICS = _packed("s d m ll re ve")
_WWW = int.from_bytes(b"www")
_HOST_MARKS = _byte_set(b".-_+@")
_TRAILING = _byte_set(b".,!?;:)]'\"")
_EYES, _NOSES, _MOUTHS = _byte_set(b":;="), _byte_set(b"-'^"), _byte_set(b")(][DdPp/\\|Oo*")


@step
def is_word_byte(data: Bytes, i: int, end: int) -> bool:
    """Whether an ASCII letter or digit stands at i."""
    return i < end and (97 <= data[i] | 32 <= 122 or 48 <= data[i] <= 57)


@step
def _label(data: Bytes, i: int, end: int) -> tuple[int, int]:
    """The run of letters and digits at i, packed into a number, and its end."""
    packed = 0
    while is_word_byte(data, i, end):
        packed = packed << 8 | data[i] | 32
        i += 1
    return packed, i


@step
def _among(packed: int, choices: np.ndarray) -> bool:
    found = False
    for k in range(len(choices)):
        found |= choices[k] == packed
    return found


@step
def is_clitic(data: Bytes, i: int, end: int) -> bool:
    """Whether the word at i is an ending that follows an apostrophe, such as "ll"."""
    return _among(_label(data, i, end)[0], _CLITICS)


@step
def address_end(data: Bytes, start: int, end: int) -> int:
    """Where the web or email address at `start` ends; `start` if there is none."""
    limit = start + _LONGEST_HOST if start + _LONGEST_HOST < end else end
    packed, i = _label(data, start, limit)
    scheme = i + 3 < end and data[i] == 58 and data[i + 1] == 47 and data[i + 2] == 47
    found = i + 1 if scheme else start
    certain = packed == _WWW
    while i < limit and _HOST_MARKS[data[i]] and is_word_byte(data, i + 1, limit):
        mark, small = data[i], data[i + 1] >= 97
        packed, i = _label(data, i + 1, limit)
        if mark == 46 and (certain or (small and _among(packed, _DOMAINS))):
            found = i
        certain |= mark == 64
    if start < found < end and data[found] == 47:
        while found < end and 32 < data[found] < 127:
            found += 1
        while _TRAILING[data[found - 1]]:
            found -= 1
    return found


@step
def emoticon_end(data: Bytes, start: int, end: int) -> int:
    """Where the emoticon at `start` ends; `start` if there is none."""
    eyes, i = data[start], start + 1
    if i == end:
        return start
    if eyes == 60 and data[i] == 51:  # <3
        i += 1
    elif (eyes == 94 or eyes == 45) and data[i] == 95 and i + 1 < end and data[i + 1] == eyes:
        i += 2  # ^_^ and -_-
    elif _EYES[eyes]:
        i += _NOSES[data[i]]
        if i == end or not _MOUTHS[data[i]]:
            return start
        mouth = data[i]
        while i < end and data[i] == mouth:
            i += 1
    else:
        return start
    return start if is_word_byte(data, i, end) else i
