"""The built-in model: negative, neutral or positive for a clause, a sentence or a review."""

from importlib.resources import as_file, files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plaudit.models.network import Floats, Network
from plaudit.models.word_ids import WordIds
from plaudit.models.word_table import WordTable
from plaudit.text.buffers import Positions, Texts
from plaudit.text.jit import kernel
from plaudit.text.sentences import Parsed, parse
from plaudit.text.threads import once
from plaudit.text.tokens import WORD
from plaudit.text.vocabulary import Ids, text_keys

# Columns of Encoded.totals, after three for the words' tone.
WORDS, ENGLISH_WORDS, OTHER_SCRIPT = 3, 4, 5
_COMMON_WORDS = 6000
# Names and menus make these common in English reviews, but they are other languages' grammar.
_FOREIGN = (
    "de la le les el en du un une et des pour pas sur au tres très bien muy con del los las que "
    "se y e o di da il al una non ma si und der das den mit ist es im zu van een het er og på"
)


def asset(name: str) -> dict[str, NDArray[Any]]:
    """The arrays of one of the package's weight files."""
    with as_file(files("plaudit") / "assets" / f"{name}.npz") as path, np.load(path) as archive:
        return dict(archive)


def softmax(logits: NDArray[np.floating]) -> Floats:
    """Turn each row of three logits into probabilities."""
    chances = np.empty((len(logits), 3), np.float32)
    _softmax(np.ascontiguousarray(logits, np.float32), chances)
    return chances


@kernel
def _softmax(logits: Floats, chances: Floats) -> None:
    for i in range(len(chances)):
        a, b, c = logits[i, 0], logits[i, 1], logits[i, 2]
        top = a if a > b else b
        top = c if c > top else top
        a, b, c = np.exp(a - top), np.exp(b - top), np.exp(c - top)
        total = a + b + c
        chances[i, 0], chances[i, 1], chances[i, 2] = a / total, b / total, c / total


class Scores(NamedTuple):
    """Probabilities of the three labels. The rows of blank reviews mean nothing."""

    sentences: Floats
    reviews: Floats


class Builtin:
    """The shipped weights, ready to run. Get it from `builtin`."""

    english_only = True

    def __init__(self) -> None:
        weights, pooling = asset("sentences"), asset("pooling")
        self.word_ids = WordIds(Texts.of(weights["words"], weights["word_offsets"]))
        for part in ("weight", "bias"):  # the pooling reads the same hidden layer
            layers = weights[f"output_{part}"], pooling[f"output_{part}"]
            weights[f"output_{part}"] = np.concatenate(layers)
        self.network = Network(weights)
        self.pooling = pooling["mixing"]
        self.word_facts = WordTable(np.hstack([pooling["tone"], self._language_columns()]))

    def _language_columns(self) -> Floats:
        words, rows = self.word_ids.words, self.word_ids.rows
        opening = words.data[words.offsets[:-1]]
        is_word = np.ones(rows, np.float32)
        is_word[: words.size] = ((opening >= 97) & (opening <= 122)) | (opening == 0xC3)
        is_word[words.size + WORD + 1 : self.word_ids.first_ending] = 0
        row = np.arange(rows)
        english = is_word * np.where(row < _COMMON_WORDS, 1, 0.5 * (row < words.size))
        borrowed = self.word_ids.vocabulary.find(text_keys(Texts.from_strings(_FOREIGN.split())))
        english[borrowed[borrowed >= 0]] = 0
        return np.stack([is_word, english, row == words.size + WORD], axis=1, dtype=np.float32)

    def probabilities(self, ids: Ids, firsts: Positions, stops: Positions) -> Floats:
        """Score each span of word ids by itself."""
        return softmax(self.network.run(ids, firsts, stops))

    def score_encoded(self, batch: "Encoded") -> Scores:
        """Score each sentence by itself, and each review by pooling its sentences."""
        logits = np.empty((len(batch.totals), 3), np.float32)
        _pool(batch.outputs, batch.parsed.offsets, batch.totals, self.pooling, logits)
        return Scores(softmax(batch.outputs), softmax(logits))

    def score_spans(self, batch: "Encoded", firsts: Positions, stops: Positions) -> Floats:
        """Score spans of tokens, each within one sentence, by their own words."""
        return softmax(batch.span_logits(firsts, stops))


@once
def builtin() -> Builtin:
    """The built-in model, loaded once."""
    return Builtin()


class Encoded:
    """A parsed batch and what the built-in model makes of it, each worked out at most once."""

    def __init__(self, parsed: Parsed) -> None:
        self.parsed, self._model = parsed, builtin()
        self.ids = self._model.word_ids(parsed)
        bounds = parsed.tokens.offsets
        self.totals = self._model.word_facts.sums(self.ids, bounds[:-1], bounds[1:])
        self._outputs: Floats | None = None

    @classmethod
    def of(cls, texts: Texts) -> "Encoded":
        """Parse and encode texts."""
        return cls(parse(texts))

    @property
    def outputs(self) -> Floats:
        """For each sentence: three logits, its claim to attention, and three review logits."""
        if self._outputs is None:
            bounds = self.parsed.bounds
            self._outputs = self._model.network.run(self.ids, bounds[:-1], bounds[1:])
        return self._outputs

    def span_logits(self, firsts: Positions, stops: Positions) -> Floats:
        """The logits of spans of tokens; those of whole sentences are known already."""
        bounds = self.parsed.bounds
        sentences = np.searchsorted(bounds, firsts, side="right") - 1
        logits = self.outputs[sentences, :3]
        part = np.flatnonzero((bounds[sentences] != firsts) | (bounds[sentences + 1] != stops))
        logits[part] = self._model.network.run(self.ids, firsts[part], stops[part])[:, :3]
        return logits


@kernel
def _pool(
    outputs: Floats, offsets: Positions, totals: Floats, mixing: Floats, logits: Floats
) -> None:
    """A review's logits: its sentences' votes, weighted by attention, plus its words' tone."""
    first_bonus, last_bonus, growth = mixing[0], mixing[1], mixing[2]
    for r in range(len(logits)):
        first, last = offsets[r], offsets[r + 1] - 1
        for k in range(3):
            logits[r, k] = outputs[first, k] if first == last else 0
        if first < last:
            total = 0.0
            for s in range(first, last + 1):
                weight = np.exp(
                    outputs[s, 3] + first_bonus * (s == first) + last_bonus * (s == last)
                )
                total += weight
                for k in range(3):
                    logits[r, k] += weight * outputs[s, 4 + k]
            sureness = (1 + growth * np.log(last + 1.0 - first)) / total
            for k in range(3):
                tone = totals[r, k] / np.sqrt(totals[r, WORDS] + 20.0)
                logits[r, k] = logits[r, k] * sureness + tone
