"""Group tokens into sentences."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from plaudit.text.buffers import Bytes, Positions, Texts, owners
from plaudit.text.jit import kernel, step
from plaudit.text.tokens import (
    AFTER_BREAK,
    AFTER_SPACE,
    CAPITAL,
    EMOJI,
    EMOTICON,
    HANDLE,
    KIND,
    MARK,
    NUMBER,
    STOP,
    WORD,
    Tokens,
    tokenize,
)
from plaudit.text.vocabulary import Ids, Keys, WordClasses, slot_of, token_keys

LONGEST_SENTENCE = 160  # tokens; text without any full stops is cut there

_LEADS, _SHORTENED, _COUNTS, _OPENS = 1, 2, 4, 8
_WORDS = (
    # Abbreviations that never end a sentence,
    "mr mrs ms dr prof mt vs eg ie approx appx aprox esp incl cf sgt capt lt mme mlle bzw",
    # those that may,
    "etc st ave blvd rd hwy min mins hr hrs ft sq oz lb lbs inc ltd co corp jr sr dept apt mgr "
    "misc yr yrs mo mos jan feb apr aug sep sept oct nov dec mon tue tues wed thu thur thurs fri",
    # words that are abbreviations before a number,
    "no nr num vol ch pp fig ref rm tel ca est mar jun jul ver",
    # and words that, with a capital, open a sentence and are not a name.
    "a after all also although and as at but even everything for great good he her his how "
    "however i if in it its just my no not nothing on once one our overall she so that the their "
    "then there these they this very we what when while will would you",
)


@cache
def _classes() -> WordClasses:
    return WordClasses([words.split() for words in _WORDS])


class Parsed:
    """A batch of texts cut into tokens and sentences.

    Attributes
    ----------
    tokens, keys
        The tokens, and the hash of each one's spelling.
    bounds
        Sentence s holds tokens ``bounds[s]:bounds[s + 1]``, at least one.
    offsets
        Review r holds sentences ``offsets[r]:offsets[r + 1]``, none if it is blank.
    """

    def __init__(self, tokens: Tokens, keys: Keys, bounds: Positions, offsets: Positions) -> None:
        self.tokens, self.keys, self.bounds, self.offsets = tokens, keys, bounds, offsets

    @property
    def reviews(self) -> Positions:
        """The review that holds each sentence."""
        return owners(self.offsets)

    def sentences(self) -> Texts:
        """Each sentence as written."""
        return self.tokens.quote(self.bounds[:-1], self.bounds[1:])


def parse(texts: Texts) -> Parsed:
    """Cut texts into tokens and sentences.

    Examples
    --------
    >>> parse(Texts.from_strings(["Dr. Lee was kind.Parking is $4.50!"])).sentences().to_list()
    ['Dr. Lee was kind.', 'Parking is $4.50!']
    """
    tokens = tokenize(texts)
    keys, classes = token_keys(tokens), _classes()
    bounds, offsets = np.empty(len(keys) + 1, np.int64), np.empty(texts.size + 1, np.int64)
    lookup = keys, classes.vocabulary.slots, classes.vocabulary.keys, classes.bits
    spans = tokens.offsets, tokens.starts, tokens.flags, tokens.letters, tokens.spelt
    count = _split(*spans, *lookup, bounds, offsets)
    return Parsed(tokens, keys, bounds[: count + 1], offsets)


def parse_sentences(sentences: Texts, offsets: Positions) -> tuple[Parsed, NDArray[np.bool_]]:
    """Take texts as ready-cut sentences, review r holding ``offsets[r]:offsets[r + 1]``.

    Blank sentences are left out; the second value marks those that are kept.
    """
    tokens = tokenize(sentences)
    kept = np.diff(tokens.offsets) > 0
    bounds = np.append(tokens.offsets[:-1][kept], tokens.offsets[-1])
    grouped = tokens._replace(
        texts=Texts(sentences.data, sentences.offsets[offsets]), offsets=tokens.offsets[offsets]
    )
    kept_before = np.append(0, np.cumsum(kept))
    return Parsed(grouped, token_keys(tokens), bounds, kept_before[offsets]), kept


@step
def _full_stop_ends(word: int, letter: bool, following: int, flag: int) -> bool:
    """Whether a full stop ends the sentence, given the classes of the words around it."""
    if word & _LEADS or (word & _COUNTS and flag & KIND == NUMBER):
        return False
    if letter or word & _SHORTENED:
        spaced = flag & AFTER_SPACE != 0 or not letter  # unlike the "A" of "U.S.A."
        return spaced and flag & CAPITAL != 0 and following & _OPENS != 0
    return True


@kernel
def _split(
    token_offsets: Positions,
    starts: Positions,
    flags: Bytes,
    letters: Bytes,
    spelt: Positions,
    keys: Keys,
    slots: Ids,
    known: Keys,
    bits: NDArray[np.uint16],
    bounds: Positions,
    offsets: Positions,
) -> int:
    count = 0
    for row in range(len(token_offsets) - 1):
        offsets[row] = count
        first = line = token_offsets[row]
        if first < token_offsets[row + 1]:
            bounds[count] = first
            count += 1
        stop = -1  # a terminator that nothing but closing marks has followed
        said = False
        for t in range(first, token_offsets[row + 1]):
            flag = flags[t] + 0
            kind = flag & KIND
            plain = said and kind == WORD and flag & (AFTER_BREAK | CAPITAL) == 0
            if plain and stop < 0 and t - first < LONGEST_SENTENCE:
                continue
            sign = letters[spelt[t]]
            small = kind == WORD and flag & CAPITAL == 0
            if t == first:
                cut = False
            elif flag & AFTER_BREAK:
                # Hard-wrapped text breaks long lines in mid-sentence.
                cut = not (small and stop < 0 and 60 <= starts[t] - starts[line] <= 100)
                line = t
            elif kind == MARK and sign == 0xE2 and letters[spelt[t] + 2] == 0xA2:  # a bullet
                cut = True
            elif stop < 0:
                cut = flag & CAPITAL != 0 and EMOJI <= flags[t - 1] & KIND <= EMOTICON
            elif kind == MARK and (sign == 44 or sign == 59):  # a comma or semicolon goes on
                cut, stop = False, -1
            elif (
                kind == STOP
                or EMOJI <= kind <= EMOTICON
                or (kind == MARK and (sign == 41 or (flag & AFTER_SPACE == 0 and sign != 40)))
            ):
                cut = False
            else:
                if letters[spelt[stop]] != 46:
                    cut = not (small and flags[t - 1] & KIND == MARK)  # (wow!) and so on
                elif spelt[stop + 1] - spelt[stop] > 1:
                    cut = flag & CAPITAL != 0
                elif stop == first or stop + 1 < t:
                    cut = True
                else:
                    cut = _full_stop_ends(
                        bits[slots[slot_of(keys[stop - 1], slots, known)]],
                        spelt[stop] - spelt[stop - 1] == 1 and flags[stop - 1] & KIND == WORD,
                        bits[slots[slot_of(keys[t], slots, known)]],
                        flag,
                    )
                stop = -1
            if (cut and said) or t - first >= LONGEST_SENTENCE:
                bounds[count] = first = t
                count += 1
                stop, said = -1, False
            if kind == STOP:
                stop = t
            # A list's "1." is not yet a sentence.
            said |= kind <= HANDLE and not (
                t == first and kind == NUMBER and spelt[t + 1] - spelt[t] <= 2
            )
    offsets[len(token_offsets) - 1] = count
    bounds[count] = len(flags)
    return count
