"""From tokens to terms: what is dropped, stemmed and marked as negated."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from Stemmer import Stemmer

from plaudit.errors import InputError
from plaudit.text.buffers import Bytes, Positions, Texts
from plaudit.text.columns import as_texts
from plaudit.text.jit import kernel
from plaudit.text.numbering import Numbering
from plaudit.text.tokens import AFTER_BREAK, HANDLE, KIND, STOP, WORD, tokenize
from plaudit.text.vocabulary import Ids, Keys, WordClasses, slot_of, text_keys, token_keys
from plaudit.text.wordlists import CONTRASTS, NEGATORS, STOP_WORDS

NEGATED = "_NEG"
_DROPPED, _NEGATOR, _CONTRAST, _RETWEET = 1, 2, 4, 8


class Terms(NamedTuple):
    """The terms of a batch of texts, as flat arrays."""

    offsets: Positions  # text i holds terms offsets[i]:offsets[i + 1]
    keys: Keys
    forms: Texts
    form_ids: Positions  # term t is spelt forms[form_ids[t]]

    def spell(self, terms: Positions) -> pl.Series:
        """The spellings of the terms at these positions."""
        return self.forms.take(self.form_ids[terms]).to_series()


@dataclass(frozen=True)
class Preprocessing:
    """The options that turn a text into terms. `Vectorizer` describes each one.

    Examples
    --------
    >>> Preprocessing(stem=True, negation=True).tokenize(Texts.from_strings(["No towels, rude"]))
    [['no', 'towel_NEG', 'rude']]
    """

    lowercase: bool = True
    remove_handles: bool = True
    remove_urls: bool = True
    emoticons: bool = True
    punctuation: bool = False
    stop_words: str | Collection[str] | None = None
    stem: bool = False
    negation: bool | int = False

    def __post_init__(self) -> None:
        if isinstance(self.stop_words, str) and self.stop_words != "english":
            raise InputError(
                f"Unknown stop_words {self.stop_words!r}. Pass 'english' or a list of words."
            )
        if not isinstance(self.negation, int | np.integer) or self.negation < 0:
            raise InputError(
                f"negation must be True, False or a number of words, not {self.negation!r}."
            )

    @classmethod
    def of(cls, options: Mapping[str, Any] | None, **defaults: Any) -> Self:
        """Read an estimator's ``preprocessing`` parameter, over that estimator's defaults."""
        known = [field.name for field in fields(cls)]
        if not isinstance(options, Mapping | None) or set(options or ()) - set(known):
            raise InputError(f"preprocessing must be a dict with keys among {known}: {options!r}.")
        return cls(**{**defaults, **(options or {})})

    @cached_property
    def _classes(self) -> WordClasses:
        def spelt(words: Iterable[str]) -> set[str]:
            alone = tokenize(Texts.from_strings(words))
            whole = alone.offsets[:-1][np.diff(alone.offsets) == 1]
            small = alone.spellings.take(whole).to_list()
            cases = (str,) if self.lowercase else (str, str.capitalize, str.upper)
            return {case(word) for word in small for case in cases}

        listed = () if self.stop_words is None else self.stop_words
        dropped = STOP_WORDS if isinstance(listed, str) else listed
        # Each listed word in a text costs a mispredicted branch, so list only those needed.
        scope = (NEGATORS, CONTRASTS) if self.negation else ((), ())
        retweets = ["rt"] * bool(self.remove_handles)
        return WordClasses([spelt(words) for words in (dropped, *scope, retweets)])

    def terms(self, texts: Texts) -> Terms:
        """Cut a batch of texts into terms."""
        tokens = tokenize(texts, lowercase=bool(self.lowercase))
        keys, forms = token_keys(tokens), tokens.spellings
        faces, marks = [self.emoticons] * 2, [self.punctuation] * 2
        kinds = np.array(
            [True, True, *faces, not self.remove_urls, not self.remove_handles, *marks], np.bool_
        )
        window = len(keys) if self.negation is True else int(self.negation)
        offsets, kept = np.empty_like(tokens.offsets), np.empty(len(keys), np.int64)
        negated = np.empty(len(keys), np.bool_)
        classes = self._classes
        lookup = classes.vocabulary.slots, classes.vocabulary.keys, classes.bits
        rules = kinds, window, *lookup
        count = _select(tokens.offsets, tokens.flags, keys, *rules, offsets, kept, negated)
        keys, kept = keys[:count], kept[:count]
        if not self.stem and not window:
            return Terms(offsets, keys, forms, kept)

        # Respell each distinct word once.
        ids, firsts = Numbering().add(keys)
        words = forms.take(kept[firsts]).to_series().to_list()
        words = Stemmer("english", 0).stemWords(words) if self.stem else words
        words_and_negated = words + [word + NEGATED for word in words if window]
        forms = as_texts(pl.Series(words_and_negated, dtype=pl.String))
        form_ids = ids + len(words) * negated[:count].astype(np.int64)
        return Terms(offsets, text_keys(forms).take(form_ids), forms, form_ids)

    def tokenize(self, texts: Texts) -> list[list[str]]:
        """Each text's terms, as strings."""
        lists: list[list[str]] = []
        for terms in map(self.terms, texts.chunks()):
            spelt, bounds = terms.spell(np.arange(len(terms.keys))).to_list(), terms.offsets
            lists += (spelt[bounds[i] : bounds[i + 1]] for i in range(len(bounds) - 1))
        return lists


@kernel
def _select(
    bounds: Positions,
    flags: Bytes,
    keys: Keys,
    kinds: NDArray[np.bool_],
    window: int,
    slots: Ids,
    known: Keys,
    bits: NDArray[np.uint16],
    offsets: Positions,
    kept: Positions,
    negated: NDArray[np.bool_],
) -> int:
    """List the tokens that are kept, and move their keys to the front of `keys`."""
    count = 0
    for row in range(len(bounds) - 1):
        offsets[row] = count
        first, stop = bounds[row], bounds[row + 1]
        reach = -1  # the last token that a negator covers
        for t in range(first, stop):
            kind, word = flags[t] & KIND, bits[slots[slot_of(keys[t], slots, known)]]
            # "RT" is a retweet mark only where it opens a text or leads to a handle.
            if word & _RETWEET and (t == first or (t + 1 < stop and flags[t + 1] & KIND == HANDLE)):
                continue
            ends = (kind >= STOP) | (word & _CONTRAST != 0) | (flags[t] & AFTER_BREAK != 0)
            reach = -1 if ends else reach
            kept[count], negated[count] = t, (t <= reach) & (kind == WORD) & (word & _NEGATOR == 0)
            keys[count] = keys[t]
            reach = t + window if word & _NEGATOR else reach
            count += kinds[kind] & (word & _DROPPED == 0)
    offsets[len(bounds) - 1] = count
    return count
