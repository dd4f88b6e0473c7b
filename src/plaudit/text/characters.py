"""What each character is, and its lower case, as tables for the tokeniser."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

# Letters and digits come first, so that `kind <= DIGIT` asks for either.
LETTER, DIGIT, UNSPACED, SPACE, BREAK, SILENT, PICTURE, TERMINATOR, APOSTROPHE, SIGN = range(10)

TABLE_SIZE = 0x20000  # rare ideographs follow
_RANGES = {
    # Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words.
    UNSPACED: [
        (0x0E01, 0x0EFF),
        (0x1000, 0x1049),
        (0x1780, 0x17D3),
        (0x3041, 0x30FA),
        (0x30FC, 0x30FF),
        (0x3400, 0x9FFF),
        (0xF900, 0xFAFF),
        (0xFF66, 0xFF9F),
    ],
    PICTURE: [(0x231A, 0x23FF), (0x2600, 0x27BF), (0x2B50, 0x2B55), (0x1F000, 0x1FAFF)],
    # Variation selectors and skin tones leave an emoji's meaning alone.
    SILENT: [(0xFE00, 0xFE0F), (0x1F3FB, 0x1F3FF), (0x20E3, 0x20E3)],
}
_CATEGORIES = {"P": SIGN, "S": SIGN, "Z": SPACE, "C": SPACE}
_LISTED = {
    DIGIT: "0123456789",
    BREAK: "\n\r\x0b\x0c\x85\u2028\u2029",
    SILENT: "\xad\u200c\u200d\u200e\u200f\u2060\ufeff",
    TERMINATOR: ".!?…。！？؟।॥။។",
    APOSTROPHE: "'’‘`´ʼ",
}
_READ_AS = {
    "'": "’‘`´ʼ",
    '"': "“”„«»「」",
    "-": "‐‑‒–—―",
    ",": "，、،",
    ".": "。।॥။។",
    "!": "！",
    "?": "？؟",
    "•": "·●▪◦‣■",
}


def _tables() -> tuple[NDArray[np.uint8], NDArray[np.int32], NDArray[np.int32]]:
    kinds = np.full(TABLE_SIZE, LETTER, np.uint8)
    for point in (*range(0x3100), *range(0xFE00, 0x10000)):
        kinds[point] = _CATEGORIES.get(unicodedata.category(chr(point))[0], LETTER)
    for kind, ranges in _RANGES.items():
        for first, last in ranges:
            kinds[first : last + 1] = kind
    for kind, listed in _LISTED.items():
        kinds[[ord(character) for character in listed]] = kind

    cased = np.arange(TABLE_SIZE, dtype=np.int32)
    for plain, forms in _READ_AS.items():
        cased[[ord(form) for form in forms]] = ord(plain)
    lower = cased.copy()
    for point in np.flatnonzero(np.strings.isupper(cased[:0x2000].view("U1"))).tolist():
        small = chr(point).lower()[0]
        # A spelling is never longer than its text, which sizes the tokeniser's buffer.
        if len(small.encode()) <= len(chr(point).encode()):
            lower[point] = ord(small)
    return kinds, lower, cased


KINDS, LOWER, CASED = _tables()
