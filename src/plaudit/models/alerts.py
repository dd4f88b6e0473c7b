"""Find reports of rare and grave things, but not their denial: "no bed bugs" is not one."""

import numpy as np

from plaudit.models.aspect_sets import packaged
from plaudit.text.buffers import Positions
from plaudit.text.clauses import NEGATOR, Clauses
from plaudit.text.rules import Rules
from plaudit.text.sentences import Parsed

# Earlier in a sentence, these make what follows a fear, a rumour or a precaution.
_UNREAL = [
    "worried|worry|worrying|afraid|fear|feared|concerned|concern|nervous|paranoid|scared|wary",
    "read|reading|review|reviewer|heard about|heard of|rumor|rumour|stories|warned|warning",
    "check for|checked for|checking for|look for|looked for|inspected|free of|free from",
    "if|in case|unless|risk of|avoid|prevent|protect|against|might|expected|expecting|thought",
]
# Later in a sentence, these take it back.
_RETRACTED = ["none|not a problem|no problem|not an issue|no issue|no sign|bug free|false alarm"]
_NEGATION_REACH = 8  # tokens


class AlertFinder:
    """Finds the kinds of alert that an aspect set names."""

    def __init__(self, kinds: list[str]) -> None:
        self.kinds = kinds
        self._rules = Rules([packaged("alerts")[kind] for kind in kinds])
        self._unreal, self._retracted = Rules([_UNREAL]), Rules([_RETRACTED])

    def find(self, parsed: Parsed, clauses: Clauses) -> tuple[Positions, Positions]:
        """The clauses that report something, and the position in `kinds` of what they report."""
        hits = self._rules.match(parsed.keys, clauses.bounds[:-1], clauses.bounds[1:])
        sentences = clauses.sentences[hits.span]
        real = np.ones(len(sentences), np.bool_)
        real[self._unreal.match(parsed.keys, parsed.bounds[sentences], hits.token).span] = False
        ends = parsed.bounds[sentences + 1]
        real[self._retracted.match(parsed.keys, hits.stop, ends).span] = False
        before = hits.token[:, None] - np.arange(1, _NEGATION_REACH + 1)
        inside = before >= clauses.bounds[hits.span, None]
        real &= ~(inside & (clauses.classes[before * inside] & NEGATOR != 0)).any(axis=1)
        return hits.span[real], hits.rule[real]
