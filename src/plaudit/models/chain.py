"""The hidden CRF's parameters, training and scoring, without importing scikit-learn."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from plaudit.models import crf_kernels
from plaudit.models.builtin import Encoded, Scores, softmax
from plaudit.models.crf_kernels import START, Doubles
from plaudit.models.network import Floats
from plaudit.text.buffers import Positions, offsets_of
from plaudit.text.sentences import Parsed
from plaudit.text.vocabulary import Ids

# The shares of negative, neutral and positive sentences in reviews of each class. They are
# fixed: left free, they learn to empty the neutral class.
SHARES = np.array([[0.54, 0.38, 0.08], [0.31, 0.42, 0.27], [0.08, 0.38, 0.54]])
STICKINESS = 0.5  # the log odds by which a sentence favours its neighbour's class


def transitions(shares: Doubles = SHARES, stickiness: float = STICKINESS) -> Doubles:
    """The weight of each sentence class, by review class and the class before it.

    They are divided by the average review's shares, so that a sentence whose emissions know
    nothing says nothing about its review.
    """
    ratios = shares / shares.mean(axis=0)
    sticky = np.exp(stickiness * np.eye(START + 1, 3))
    links = ratios[:, None, :] * sticky
    return links / (links * shares.mean(axis=0)).sum(axis=2, keepdims=True)


# With these the one hidden class is the review's class: plain logistic regression.
SAME_CLASS = np.repeat(np.eye(3)[:, None, :], START + 1, axis=1) + 1e-12


def features_of(parsed: Parsed, bits: int) -> Ids:
    """Two rows of a table of ``2**bits`` weights for each token: its word's and its pair's."""
    features = np.empty(2 * len(parsed.keys), np.int32)
    crf_kernels.hash_features(parsed.keys, parsed.bounds, np.uint64(64 - bits), features)
    return features


class Corpus(NamedTuple):
    """Reviews to learn from: sentences as in `Parsed`, with their features and base scores."""

    features: Ids
    bounds: Positions
    offsets: Positions
    base: Doubles
    bits: int

    @classmethod
    def of(cls, batch: Encoded, bits: int, *, on_builtin: bool) -> Self:
        """The corpus of one batch."""
        parsed = batch.parsed
        base = batch.outputs[:, :3] if on_builtin else np.zeros((len(parsed.bounds) - 1, 3))
        features = features_of(parsed, bits)
        return cls(features, parsed.bounds.copy(), parsed.offsets, base.astype(np.float64), bits)

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        """Several corpora, end to end."""
        features, bounds, offsets, base, bits = zip(*parts, strict=True)
        ends = (offsets_of(np.concatenate([np.diff(x) for x in xs])) for xs in (bounds, offsets))
        return cls(np.concatenate(features), next(ends), next(ends), np.concatenate(base), bits[0])

    def whole_reviews(self) -> Self:
        """Each review as one long sentence."""
        filled = np.diff(self.offsets) > 0
        bounds = np.append(self.bounds[self.offsets[:-1][filled]], self.bounds[-1])
        base = np.zeros((filled.sum(), 3))
        return self._replace(bounds=bounds, offsets=offsets_of(filled), base=base)

    def lone_sentences(self) -> Self:
        """Each sentence as a review."""
        return self._replace(offsets=np.arange(len(self.bounds)))


@dataclass(frozen=True)
class Chain:
    """A fitted hidden CRF, which scores as `plaudit.models.scorer.Scorer` says."""

    weights: Floats
    links: Doubles
    priors: Doubles
    on_builtin: bool
    english_only: bool = True

    @property
    def bits(self) -> int:
        """The table of weights has 2 to this power rows."""
        return len(self.weights).bit_length() - 1

    def emissions(
        self, features: Ids, firsts: Positions, stops: Positions, base: Doubles | Floats
    ) -> Doubles:
        """What each span's own words say, as log weights, on top of its `base` scores."""
        emissions = base.astype(np.float64, order="C")
        crf_kernels.add_emissions(features, firsts, stops, self.weights, emissions)
        return emissions

    def sentence_emissions(self, corpus: Corpus) -> Doubles:
        """`emissions` for each sentence."""
        return self.emissions(corpus.features, corpus.bounds[:-1], corpus.bounds[1:], corpus.base)

    def infer(
        self, emissions: Doubles, offsets: Positions, *, viterbi: bool = False
    ) -> tuple[Doubles, Doubles]:
        """Each sentence's marginals, and each review's log weight for each class.

        With `viterbi`: ones along the best path, and the weight of each class's best path.
        """
        marginals, log_weights = emissions.copy(), np.empty((len(offsets) - 1, 3))
        model = self.links, self.priors, viterbi
        crf_kernels.infer(marginals, offsets, *model, *_scratch(offsets)[1:], log_weights)
        return marginals, log_weights

    def score_encoded(self, batch: Encoded) -> Scores:
        corpus = Corpus.of(batch, self.bits, on_builtin=self.on_builtin)
        marginals, log_weights = self.infer(self.sentence_emissions(corpus), corpus.offsets)
        return Scores(marginals.astype(np.float32), softmax(log_weights))

    def score_spans(self, batch: Encoded, firsts: Positions, stops: Positions) -> Floats:
        base = batch.span_logits(firsts, stops) if self.on_builtin else np.zeros((len(firsts), 3))
        return softmax(self.emissions(features_of(batch.parsed, self.bits), firsts, stops, base))


def _scratch(offsets: Positions) -> tuple[Doubles, Doubles, Doubles]:
    longest = np.diff(offsets).max(initial=1)
    return np.empty((longest, 3)), np.empty((3, longest, 3)), np.empty((2, 3))


def train(
    corpus: Corpus,
    classes: Positions,
    links: Doubles,
    *,
    rate: float,
    variance: float,
    epochs: int,
    hard: bool = False,
    start: Floats | None = None,
    seed: int | None = 0,
) -> tuple[Floats, Doubles]:
    """Learn weights from the reviews whose class is not -1; give them, and the classes' priors.

    Every class counts equally, however few its reviews; one without any is ruled out. `variance`
    is that of the Gaussian prior on each weight.
    """
    used = np.flatnonzero((classes >= 0) & (np.diff(corpus.offsets) > 0))
    counts = np.bincount(classes[used], minlength=3)
    importance = len(used) / np.count_nonzero(counts) / np.maximum(counts, 1)
    priors = np.where(counts > 0, 0.0, -1e4)
    table = np.zeros((1 << corpus.bits, 5), np.float32)
    table[:, :3] = 0 if start is None else start
    table[:, 3] = 0.05  # so that a feature's first step is no leap
    table[:, 4] = 1 / np.maximum(np.bincount(corpus.features, minlength=len(table)), 1)
    rng, scratch = np.random.default_rng(seed), _scratch(corpus.offsets)
    for _ in range(epochs):
        reviews = classes.astype(np.int64), importance, rng.permutation(used)
        settings = links, priors, hard, float(rate), 1 / variance
        arguments = *corpus[:4], *reviews, *settings, table, *scratch
        crf_kernels.learn(*arguments)
    return table[:, :3].copy(), priors
