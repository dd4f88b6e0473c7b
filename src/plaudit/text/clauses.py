"""Cut sentences into clauses, each of which can hold an opinion of its own.

"But" and its like always cut. A comma or "and" cuts only between two stretches that each say
something about something: "small room, amazing service" is two clauses, while "friendly and
helpful staff" and "we loved the room and the view" are one each.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plaudit.text.buffers import Bytes, Positions
from plaudit.text.jit import kernel
from plaudit.text.sentences import Parsed
from plaudit.text.tokens import AFTER_SPACE, KIND, WORD
from plaudit.text.vocabulary import WordClasses

Classes = NDArray[np.uint16]

TURN, JOINT, AND, VERB, ADJECTIVE, FILLER, PERSON, NEGATOR, CONCESSION = (1 << i for i in range(9))
NOT_A_SUBJECT = TURN | JOINT | VERB | ADJECTIVE | FILLER | PERSON | NEGATOR

_NEGATORS = (
    "no not never none nothing neither nor without hardly barely isnt wasnt arent werent dont "
    "doesnt didnt cant cannot couldnt wont wouldnt hasnt havent hadnt shouldnt aint zero"
)
_VERBS = (
    "is was are were 's 're 'm 've 'll 'd am has have had do does did can could will would should "
    "isnt wasnt arent werent dont doesnt didnt cant cannot couldnt wont wouldnt hasnt havent "
    "hadnt got gets took takes came comes went goes made makes gave gives kept keeps felt feels "
    "seemed seems looked looks smelled smelt smells tasted tastes worked works broke breaks died "
    "lasts lasted stopped arrived needs needed loved love liked enjoyed hated hate crashes "
    "crashed freezes froze leaked leaks drains failed fails sucks sucked stank rocks fits fell"
)
_FILLERS = (
    "a an the it its they them their this that these those there here very too so quite really "
    "rather pretty bit little somewhat slightly extremely super also still just only even all "
    "always often sometimes overall otherwise at in on of to for with from by as or be been being "
    "much more most less kind sort way enough then well times if when which who what our my your "
    "us me some any than out up side course fairly incredibly absolutely totally definitely truly "
    "generally usually equally especially perfectly ever far"
)


@cache
def word_classes() -> WordClasses:
    """The classes above, by word."""
    adjectives = files("plaudit").joinpath("assets/adjectives.txt").read_text("utf-8")
    lists = (
        "but however although though yet whereas except unfortunately sadly ;",
        ", and & plus while - .. ( ) | / +",
        "and &",
        _VERBS,
        f"{adjectives} best worst better worse",
        _FILLERS,
        "i we you he she",
        _NEGATORS,
        "although though while whilst despite",
    )
    return WordClasses([words.split() for words in lists])


class Clauses(NamedTuple):
    """The clauses of a batch. They cover its tokens, and none crosses a sentence's end."""

    bounds: Positions  # clause c holds tokens bounds[c]:bounds[c + 1]
    sentences: Positions  # the sentence that holds each clause
    held: Classes  # the classes that each clause holds
    classes: Classes  # of each token

    @property
    def has_subject(self) -> NDArray[np.bool_]:
        """False for the likes of "but it was tiny"."""
        return self.held & _SUBJECT != 0


def clauses_of(parsed: Parsed) -> Clauses:
    """Cut a batch's sentences into clauses."""
    classes = word_classes().find(parsed.keys)
    bounds, sentences = np.empty((2, len(classes) + 1), np.int64)
    held = np.empty(len(classes), np.uint16)
    n = _cut(parsed.bounds, parsed.tokens.flags, classes, bounds, sentences, held)
    return Clauses(bounds[: n + 1], sentences[:n], held[:n], classes)


_SUBJECT, _ANY_WORD = 1 << 12, 1 << 13
_STATEMENT = VERB | ADJECTIVE | NEGATOR


@kernel
def _cut(
    sentence_bounds: Positions,
    flags: Bytes,
    classes: Classes,
    bounds: Positions,
    sentences: Positions,
    holdings: Classes,
) -> int:
    count = 0
    for s in range(len(sentence_bounds) - 1):
        t, end = sentence_bounds[s], sentence_bounds[s + 1]
        bounds[count], sentences[count] = t, s
        held = 0  # the classes in the open clause
        spare = -1  # where its last stretch starts, if that is a bare subject
        while t < end:
            # A stretch is a run of joining words and what follows, up to the next one.
            start, joint, found = t, 0, 0
            while t < end and classes[t] & (TURN | JOINT):
                joint |= classes[t]
                t += 1
                if flags[t - 1] & (KIND | AFTER_SPACE) > WORD and start == t - 1:
                    start += flags[t - 1] & AFTER_SPACE == 0  # a comma stays with its clause
            while t < end and not classes[t] & (TURN | JOINT):
                found |= classes[t]
                if flags[t] & KIND == WORD:
                    found |= _ANY_WORD if classes[t] & NOT_A_SUBJECT else _ANY_WORD | _SUBJECT
                t += 1
            # "The room, though, was small" has said nothing yet at its turn.
            turns = joint & TURN and found & _ANY_WORD and held & (_STATEMENT | _SUBJECT)
            turns = turns and (held & _STATEMENT or joint & CONCESSION == 0)
            complete = held & _STATEMENT and held & (_SUBJECT | PERSON | VERB)
            stands_alone = found & _STATEMENT and found & (_SUBJECT | PERSON)
            if turns or (complete and stands_alone):
                if spare >= 0 and joint & AND and found & VERB and not turns:
                    start = spare  # "..., the bed and the sofa were hard"
                holdings[count] = held
                count += 1
                bounds[count], sentences[count] = start, s
                held = 0
            bare = complete and held and found & _SUBJECT and not found & _STATEMENT
            spare = start if bare and spare < 0 else spare if bare else -1
            held |= found
        holdings[count] = held
        count += 1
    bounds[count] = len(flags)
    return count
