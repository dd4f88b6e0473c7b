"""Find the texts that are confidently not English.

The built-in model's own vocabulary passes nearly all English at no cost. Only texts with many
unfamiliar words go on to py3langid's model, which names the language.
"""

import re
from collections.abc import Iterable

import numpy as np

from plaudit.models.builtin import ENGLISH_WORDS, OTHER_SCRIPT, WORDS, Encoded
from plaudit.models.identifier import Identifier
from plaudit.models.network import Floats
from plaudit.text.buffers import Texts
from plaudit.text.threads import once

ENGLISH = "en"
_FEWEST_WORDS = 3
_SAMPLE_CHARACTERS = 400
# The choice is among these, since short texts are easily taken for a rare neighbour.
_NAMES = (
    "af Afrikaans am Amharic ar Arabic az Azerbaijani bg Bulgarian bn Bengali ca Catalan cs Czech "
    "cy Welsh da Danish de German el Greek en English es Spanish et Estonian eu Basque fa Persian "
    "fi Finnish fr French gu Gujarati he Hebrew hi Hindi hr Croatian hu Hungarian hy Armenian "
    "id Indonesian is Icelandic it Italian ja Japanese ka Georgian kk Kazakh km Khmer kn Kannada "
    "ko Korean lo Lao lt Lithuanian lv Latvian mk Macedonian ml Malayalam mn Mongolian mr Marathi "
    "ms Malay mt Maltese my Burmese ne Nepali nl Dutch no Norwegian pa Punjabi pl Polish "
    "pt Portuguese ro Romanian ru Russian si Sinhala sk Slovak sl Slovene sq Albanian sr Serbian "
    "sv Swedish sw Swahili ta Tamil te Telugu th Thai tl Tagalog tr Turkish uk Ukrainian ur Urdu "
    "vi Vietnamese zh Chinese"
)
NAMES = dict(zip(_NAMES.split()[::2], _NAMES.split()[1::2], strict=True))
_ENGLISH_GRAMMAR = re.compile(r"\b(?:the|and|this|that|with|very|were|it|not|they|my|of)\b", re.I)


def mostly_english(texts: Texts) -> bool:
    """Whether training texts are English, so that a model of them knows nothing else."""
    spread = np.unique(np.linspace(0, texts.size - 1, min(texts.size, 300)).astype(np.int64))
    long = [text for text in texts.take(spread).to_list() if len(text) > 60]
    return sum(map(bool, map(_ENGLISH_GRAMMAR.search, long))) > 0.85 * len(long)


@once
def _identifier() -> Identifier:
    return Identifier(NAMES)


def identify(texts: Iterable[str]) -> tuple[list[str], Floats]:
    """The likeliest language of each text's opening, and its probability."""
    return _identifier()(text[:_SAMPLE_CHARACTERS] for text in texts)


def other_languages(batch: Encoded) -> dict[int, str]:
    """The ISO 639 code of each review in the batch that is confidently not English, by row."""
    words, familiar = batch.totals[:, WORDS], batch.totals[:, ENGLISH_WORDS]
    foreign_script = batch.totals[:, OTHER_SCRIPT] * 2 > words
    # Two words that English lacks are often just names; it takes more to raise doubt.
    doubtful = (words >= _FEWEST_WORDS) & (familiar < 0.78 * words - 1.2)
    rows = (doubtful | foreign_script).nonzero()[0]
    if not len(rows):
        return {}
    codes, chances = identify(batch.parsed.tokens.texts.take(rows).to_list())
    sure = foreign_script[rows] | (words[rows] >= 8) | (chances > 0.25)
    named = zip(rows.tolist(), codes, sure, strict=True)
    return {row: code for row, code, is_sure in named if is_sure and code != ENGLISH}
