"""Learn a customer's own vocabulary from their stars, on top of the built-in model."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl

from plaudit.models import chain
from plaudit.models.builtin import Encoded, Scores, builtin, softmax
from plaudit.models.chain import Chain, Corpus
from plaudit.models.crf_kernels import Doubles
from plaudit.models.labels import LABELS, NEGATIVE, NEUTRAL, POSITIVE, sentiment_of_stars
from plaudit.models.network import Floats
from plaudit.text.buffers import Positions, Texts
from plaudit.text.clauses import FILLER, PERSON, word_classes
from plaudit.text.sentences import Parsed
from plaudit.text.tokens import WORD
from plaudit.text.vocabulary import Ids, text_keys

FEWEST_RATED, FEWEST_A_SIDE = 200, 25
BITS = 19
RATE, VARIANCE, EPOCHS = 0.4, 2.0, 2
SMALLEST_WEIGHT, _COMMONEST_WORDS = 0.35, 150
_CLEAR_GAIN = 1.645  # standard errors


def folds_of(parsed: Parsed, count: int) -> Positions:
    """Deal reviews into folds by their words alone, so that like texts share a fold."""
    running = np.zeros(len(parsed.keys) + 1, np.uint64)
    np.cumsum(parsed.keys * (parsed.tokens.kinds == WORD), out=running[1:])
    return (np.diff(running[parsed.tokens.offsets]) >> np.uint64(32)).astype(np.int64) % count


@dataclass(frozen=True)
class Adapted:
    """The built-in model plus learnt word weights, cross-fitted.

    `weights` stacks two tables. A review is always scored with the one that was learnt from the
    other fold, so its own stars never reach its scores. Sentences and clauses are scored by
    their own words, so that a complaint within a glowing review stays a complaint.
    """

    weights: Floats
    priors: Doubles
    english_only = True

    @property
    def _chain(self) -> Chain:
        return Chain(self.weights, chain.transitions(), self.priors, on_builtin=True)

    def _features(self, parsed: Parsed) -> Ids:
        features = chain.features_of(parsed, BITS)
        tables = (folds_of(parsed, 2) << BITS).astype(np.int32)
        features += np.repeat(tables, 2 * np.diff(parsed.tokens.offsets))
        return features

    def score_encoded(self, batch: Encoded) -> Scores:
        """A review's pooled score moves by as much as the new weights move the CRF's."""
        parsed, model, base = batch.parsed, self._chain, batch.outputs[:, :3].astype(np.float64)
        bounds = parsed.bounds
        emissions = model.emissions(self._features(parsed), bounds[:-1], bounds[1:], base)
        moved = model.infer(emissions, parsed.offsets)[1] - model.infer(base, parsed.offsets)[1]
        pooled = np.log(builtin().score_encoded(batch).reviews + 1e-12)
        return Scores(softmax(emissions), softmax(pooled + moved))

    def score_spans(self, batch: Encoded, firsts: Positions, stops: Positions) -> Floats:
        base = batch.span_logits(firsts, stops)
        return softmax(self._chain.emissions(self._features(batch.parsed), firsts, stops, base))


def _clear_leanings(weights: Floats) -> Floats:
    """Keep only each feature's lean between negative and positive, and only where it is large.

    The many small weights, and those of the commonest words, learn a review's overall tone
    instead of what its words mean. They would turn plain facts into opinions.
    """
    lean = (weights[:, POSITIVE] - weights[:, NEGATIVE]) / 2
    lean = np.sign(lean) * np.maximum(np.abs(lean) - SMALLEST_WEIGHT, 0)
    common = _rows(builtin().word_ids.words.take(np.arange(_COMMONEST_WORDS)))
    lean.reshape(2, -1)[:, common] = 0
    return lean[:, None] * np.array([-1, 0, 1], np.float32)


def _rows(words: Texts) -> Positions:
    """The row of each word in a table of weights."""
    return (text_keys(words) >> np.uint64(64 - BITS)).astype(np.int64)


def _ranks(values: Any) -> Doubles:
    ranks = pl.Series(values).rank().to_numpy()
    return (ranks - ranks.mean()) / max(ranks.std(), 1e-9)


def _agreement(batches: list[Encoded], scorer: Any, stars: Doubles, rated: Any) -> Doubles:
    """Each review's part in the rank correlation of stars with its sentences' mean score."""
    means = []
    for batch in batches:
        parsed = batch.parsed
        chances = scorer.score_spans(batch, parsed.bounds[:-1], parsed.bounds[1:])
        sizes = np.diff(parsed.offsets)
        totals = np.bincount(parsed.reviews, chances[:, 2] - chances[:, 0], len(sizes))
        means.append(totals / np.maximum(sizes, 1))
    return _ranks(np.concatenate(means)[rated]) * _ranks(stars[rated])


def _guard_accuracy(weights: Floats | None = None) -> float:
    """Accuracy on the bundled sentences, averaged over the tables of `weights`."""
    lines = files("plaudit").joinpath("assets/guard.tsv").read_text("utf-8").splitlines()
    labels, texts = zip(*(line.split("\t") for line in lines if line[0] != "#"), strict=True)
    batch = Encoded.of(Texts.from_strings(texts))
    spans, gold = batch.parsed.tokens.offsets, [LABELS.index(label) for label in labels]
    models: list[Any] = [builtin()]
    if weights is not None:
        models = [Chain(w, chain.transitions(), np.zeros(3), True) for w in np.split(weights, 2)]
    guesses = [model.score_spans(batch, spans[:-1], spans[1:]).argmax(axis=1) for model in models]
    return float(np.mean(np.equal(guesses, gold)))


def _learnt_words(batches: list[Encoded], weights: Floats, count: int = 12) -> dict[str, list[str]]:
    """The common words whose weight both folds moved furthest, in each direction."""
    known = builtin().word_ids.words
    uses = sum(np.bincount(batch.ids, minlength=builtin().word_ids.rows) for batch in batches)
    words = known.take(np.flatnonzero(np.asarray(uses)[: known.size] >= 20))
    keys, rows = text_keys(words), _rows(words)
    first, second = (
        table[rows, POSITIVE] - table[rows, NEGATIVE] for table in np.split(weights, 2)
    )
    agreed = np.where(first * second > 0, np.sign(first) * np.minimum(abs(first), abs(second)), 0)
    frame = pl.DataFrame({"word": words.to_series(), "weight": agreed}).filter(
        word_classes().find(keys) & (FILLER | PERSON) == 0,
        pl.col("word").str.contains(r"^\p{L}{3}"),
    )
    return {
        name: frame.filter(sign * pl.col("weight") > 0)
        .sort(-sign * pl.col("weight"), "word")["word"][:count]
        .to_list()
        for name, sign in (("positive", 1), ("negative", -1))
    }


def adapt(batches: list[Encoded], stars: Doubles) -> tuple[Adapted | None, dict[str, Any]]:
    """Fit on English reviews and their stars (NaN where missing), and say how it went.

    The result is kept only if it predicts held-out stars clearly better, and scores the bundled
    sentences no worse.
    """
    classes = sentiment_of_stars(stars)
    rated = classes >= 0
    counts = np.bincount(classes[rated], minlength=3)
    report: dict[str, Any] = {"kept": False, "reviews": int(rated.sum())}
    if rated.sum() < FEWEST_RATED or min(counts[NEGATIVE], counts[POSITIVE]) < FEWEST_A_SIDE:
        needs = f"{FEWEST_RATED} rated reviews, with {FEWEST_A_SIDE} happy and as many unhappy"
        return None, report | {"reason": f"it takes {needs}"}
    # Three-star reviews are mixed more than neutral, and would teach that praise means little.
    classes = np.where(classes == NEUTRAL, -1, classes)

    corpus = Corpus.join(Corpus.of(batch, BITS, on_builtin=True) for batch in batches)
    folds = np.concatenate([folds_of(batch.parsed, 2) for batch in batches])
    settings: dict[str, Any] = {"rate": RATE, "variance": VARIANCE, "epochs": EPOCHS}
    others = [np.where(folds != fold, classes, -1) for fold in range(2)]
    if any(other.max() < 0 for other in others):
        return None, report | {"reason": "the reviews are all alike"}
    fits = [chain.train(corpus, other, chain.transitions(), **settings) for other in others]
    weights, priors = _clear_leanings(np.concatenate([table for table, _ in fits])), fits[0][1]

    # Weights that hurt the bundled sentences get a second chance, at half their size.
    before = _guard_accuracy()
    if (after := _guard_accuracy(weights)) < before:
        weights /= 2
        after = _guard_accuracy(weights)
    adapted = Adapted(weights, priors)
    old, new = (_agreement(batches, model, stars, rated) for model in (builtin(), adapted))
    report |= {
        "stars_correlation": {"before": float(old.mean()), "after": float(new.mean())},
        "bundled_accuracy": {"before": before, "after": after},
    }
    if (new - old).mean() <= _CLEAR_GAIN * (new - old).std() / np.sqrt(
        len(old)
    ) or new.mean() < 0.1:
        return None, report | {"reason": "held-out stars were predicted no better"}
    if after < before:
        return None, report | {"reason": "the bundled sentences were scored worse"}
    return adapted, report | {"kept": True, "words": _learnt_words(batches, weights)}
