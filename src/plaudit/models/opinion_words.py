"""Lists of opinion words: the bundled one, or a user's."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plaudit.errors import InputError
from plaudit.models.labels import LABELS

BUNDLED = Path(__file__).parents[1] / "assets" / "lexicon.tsv"
WordList = Mapping[str, Any] | str | os.PathLike[str] | None

_SIGNS = {name: code - 1 for code, label in enumerate(LABELS) for name in (label, label[:3])}
_ENTRY = re.compile(r'"?(.+?)"?\s*[\t,;]\s*"?([^\t,;"]*)')


def load_lexicon(words: WordList = None) -> dict[str, float]:
    """Each opinion word's weight: above zero for praise and below for blame.

    Parameters
    ----------
    words
        A dict, or a UTF-8 file with a word, a tab or comma, and a weight on each line. A weight
        is a number, ``positive`` or ``negative``. A header and lines that start with ``#`` are
        skipped. By default, the bundled list: it is learnt from model-labelled review
        sentences, is spelt as the tokeniser spells, and weighs each word 1 or -1.

    Examples
    --------
    >>> load_lexicon()["rude"], load_lexicon({"snappy": "positive"})
    (-1.0, {'snappy': 1.0})
    """
    entries = list(words.items()) if isinstance(words, Mapping) else _read(Path(words or BUNDLED))
    weights = {str(word): _weight(value) for word, value in entries}
    odd = [word for word, weight in weights.items() if not math.isfinite(weight)]
    if odd or not weights:
        raise InputError(
            f"The word list {f'has no weight for {odd[:5]}' if odd else 'is empty'}. Give each "
            "word a number, positive or negative, after a tab or a comma."
        )
    return weights


def _weight(value: Any) -> float:
    try:
        return float(_SIGNS.get(str(value).strip().lower(), value))
    except (TypeError, ValueError):
        return math.nan


def _read(path: Path) -> list[tuple[str, Any]]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read the word list {str(path)!r} as UTF-8: {error}") from error
    entries = [
        (found[1], found[2]) if (found := _ENTRY.match(line)) else (line, None)
        for line in map(str.strip, lines)
        if line and not line.startswith("#")
    ]
    return entries[1:] if entries and math.isnan(_weight(entries[0][1])) else entries
