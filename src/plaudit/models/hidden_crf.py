"""Sentence sentiment learnt from reviews' stars (Täckström and McDonald, ECIR 2011)."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from plaudit.errors import InputError
from plaudit.models import chain
from plaudit.models.builtin import Encoded
from plaudit.models.chain import Chain, Corpus
from plaudit.models.classifier import TextClassifier, checked_classes, checked_labels
from plaudit.models.crf_kernels import Doubles
from plaudit.models.labels import LABELS, sentiment_of, sentiment_of_stars
from plaudit.models.language import mostly_english
from plaudit.text.buffers import Positions, Texts, owners
from plaudit.text.columns import as_texts
from plaudit.text.threads import in_parallel

BUILT_IN = "builtin"
_BITS = 20
# Stars reward taking sides, so training leaves too few sentences neutral. These log odds, by
# (on the built-in model, hard), put that right; they were chosen on labelled development sets.
_NEUTRAL_LEAN = {(False, False): 0.7, (False, True): 0.1, (True, False): 0.3, (True, True): 0.0}


def review_classes(y: Any, count: int) -> Positions:
    """Read stars from 1 to 5, or the names of labels, as 0, 1 and 2."""
    labels = checked_labels(y, count)
    if labels.dtype.kind not in "iuf":
        names, places = np.unique(labels, return_inverse=True)
        return np.array(sentiment_of(names), np.int64)[places]
    if len(labels) and not 1 <= labels.min() <= labels.max() <= 5:
        raise InputError(f"Stars run from 1 to 5, but these run {labels.min()} to {labels.max()}.")
    return sentiment_of_stars(labels)


class StarClassifier(TextClassifier):
    """Fits on reviews and their stars (1-2 negative, 3 neutral, 4-5 positive); predicts labels."""

    classes_ = np.array(LABELS)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of reviews whose predicted label agrees with their stars."""
        predicted = self.predict(X)
        right = predicted == self.classes_[review_classes(y, len(predicted))]
        return float(np.average(right, weights=sample_weight))


class _Chained(StarClassifier):
    """What the estimators that fit a `Chain` share."""

    chain_: Chain
    variance: float
    epochs: int
    random_state: int | None

    def _corpus(self, X: Any, y: Any, *, on_builtin: bool) -> tuple[Corpus, Positions]:
        self._require("variance", 0, above=True)
        self._require("epochs", 1)
        texts = as_texts(X)
        classes = review_classes(y, texts.size)
        self.english_only_ = on_builtin or mostly_english(texts)
        corpus = Corpus.join(
            in_parallel(
                lambda c: Corpus.of(Encoded.of(c), _BITS, on_builtin=on_builtin), texts.chunks()
            )
        )
        checked_classes(self.classes_[classes[np.diff(corpus.offsets) > 0]])
        return corpus, classes

    def _train(self, corpus: Corpus, classes: Positions, links: Doubles, **changes: Any) -> Any:
        settings: dict[str, Any] = {
            "variance": self.variance,
            "epochs": int(self.epochs),
            "seed": self.random_state,
        }
        return chain.train(corpus, classes, links, **settings | changes)

    def _units(self, corpus: Corpus) -> Corpus:
        return corpus

    def _infer(self, texts: Texts, *, viterbi: bool = False) -> tuple[Doubles, Doubles, Positions]:
        """Sentences' marginals, reviews' log weights, and each review's number of sentences."""
        check_is_fitted(self, "chain_")
        model = self.chain_

        def work(chunk: Texts) -> tuple[Doubles, Doubles, Positions]:
            corpus = self._units(
                Corpus.of(Encoded.of(chunk), model.bits, on_builtin=model.on_builtin)
            )
            found = model.infer(model.sentence_emissions(corpus), corpus.offsets, viterbi=viterbi)
            return *found, np.diff(corpus.offsets)

        marginals, log_weights, sizes = zip(*in_parallel(work, texts.chunks()), strict=True)
        return np.concatenate(marginals), np.concatenate(log_weights), np.concatenate(sizes)

    def _logits(self, texts: Texts) -> Doubles:
        return self._infer(texts)[1]


class DocumentAsSentences(_Chained):
    """Logistic regression on whole reviews' words and word pairs, applied to any text.

    Parameters
    ----------
    inherit
        Train on sentences that inherit their review's class, instead of on whole reviews.
    variance, epochs, random_state
        As for `HiddenCRF`.

    Examples
    --------
    >>> reviews = ["Crisp sound. Great.", "Tinny sound. Bad."] * 9
    >>> model = DocumentAsSentences().fit(reviews, [5, 1] * 9)
    >>> model.predict(["tinny"]).tolist()
    ['negative']
    """

    def __init__(
        self,
        *,
        inherit: bool = False,
        variance: float = 10.0,
        epochs: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self.inherit = inherit
        self.variance = variance
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the reviews `X` and their stars `y`."""
        corpus, classes = self._corpus(X, y, on_builtin=False)
        if self.inherit:
            corpus, classes = corpus.lone_sentences(), classes[owners(corpus.offsets)]
        else:
            corpus = corpus.whole_reviews()
        weights, priors = self._train(corpus, classes, chain.SAME_CLASS, rate=0.3)
        self.chain_ = Chain(weights, chain.SAME_CLASS, priors, False, self.english_only_)
        return self

    def _units(self, corpus: Corpus) -> Corpus:
        return corpus.whole_reviews()


class HiddenCRF(_Chained):
    """A hidden class for each sentence, learnt from nothing but the stars of whole reviews.

    Words connect only to their sentence's class, and the review's class only to pairs of
    neighbouring sentence classes. `predict` gives the review's class; passed as ``model=`` to
    `plaudit.score_sentences`, it gives each sentence's marginals.

    Parameters
    ----------
    base
        ``"builtin"`` learns on top of the built-in model's scores. None learns from stars alone,
        in any language, starting from `DocumentAsSentences`.
    estimation
        ``"soft"`` climbs the marginal likelihood, and ``"hard"`` that of the best paths.
    variance
        Of the Gaussian prior on each weight; smaller stays closer to the base.
    epochs
        Passes of stochastic gradient over the reviews.
    random_state
        Seeds their order.

    Examples
    --------
    >>> reviews = ["The brakes are unpredictable.", "Lovely bike. It rides well."] * 20
    >>> model = HiddenCRF().fit(reviews, [1, 5] * 20)
    >>> model.decode(["Lovely saddle. Awful brakes."])
    [['positive', 'negative']]
    """

    def __init__(
        self,
        base: str | None = BUILT_IN,
        *,
        estimation: str = "soft",
        variance: float = 1.0,
        epochs: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self.base = base
        self.estimation = estimation
        self.variance = variance
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the reviews `X` and their stars `y`."""
        if self.base not in (BUILT_IN, None) or self.estimation not in ("soft", "hard"):
            raise InputError("base must be 'builtin' or None, and estimation 'soft' or 'hard'.")
        on_builtin, links = self.base is not None, chain.transitions()
        corpus, classes = self._corpus(X, y, on_builtin=on_builtin)
        start = None
        if not on_builtin:
            # Left to start from nothing, the hidden classes can swap meanings.
            start, _ = self._train(
                corpus.whole_reviews(), classes, chain.SAME_CLASS, rate=0.3, epochs=1
            )
        hard, rate = self.estimation == "hard", 0.1 if on_builtin else 0.5
        weights, priors = self._train(corpus, classes, links, rate=rate, hard=hard, start=start)
        links = links * np.exp([0, _NEUTRAL_LEAN[on_builtin, hard], 0])
        self.chain_ = Chain(weights, links, priors, on_builtin, self.english_only_)
        return self

    def decode(self, X: Any) -> list[list[str]]:
        """For each review, its sentences' labels on the best path (Viterbi).

        The sentences are those of `plaudit.split`.
        """
        path, _, sizes = self._infer(as_texts(X), viterbi=True)
        labels = self.classes_[path.argmax(axis=1)]
        return [part.tolist() for part in np.split(labels, np.cumsum(sizes))[:-1]]

    def as_scorer(self) -> Chain:
        """The fitted chain, for ``model=``."""
        if not hasattr(self, "chain_"):
            raise InputError("This HiddenCRF is not fitted. Call fit first.")
        return self.chain_
