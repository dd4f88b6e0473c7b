"""Sentiment by counting opinion words."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from plaudit.models.classifier import TextClassifier
from plaudit.models.labels import LABELS, sentiment_of
from plaudit.models.opinion_words import WordList, load_lexicon
from plaudit.text.buffers import Texts, owners
from plaudit.text.columns import as_texts
from plaudit.text.preprocessing import NEGATED, Preprocessing
from plaudit.text.tfidf import Floats
from plaudit.text.threads import in_parallel
from plaudit.text.vocabulary import Vocabulary


class Lexicon(TextClassifier):
    """Add up a text's opinion words, reversing those that follow a negator. Needs no fitting.

    A total above 0.5 is positive, one below -0.5 negative, and the rest neutral. Probabilities
    are a softmax of the total, and are not calibrated.

    Parameters
    ----------
    words
        A dict of weights or a file of them, as `load_lexicon` reads; by default the bundled list.
        Entries of more than one word are left out, with a warning.
    negation_window
        How many words a negator reverses, up to the next punctuation mark or "but".
    preprocessing
        `Vectorizer`'s preprocessing options, which apply to the list as well.

    Attributes
    ----------
    classes_
        Negative, neutral and positive; or the labels given to `fit`, which must name sentiments.

    Examples
    --------
    >>> Lexicon().predict(["Not very friendly", "We left on Monday", "Spotless!"]).tolist()
    ['negative', 'neutral', 'positive']
    """

    classes_ = np.array(LABELS)
    class_prior_ = np.full(len(LABELS), 1 / len(LABELS))

    def __init__(
        self,
        words: WordList = None,
        *,
        negation_window: int = 3,
        preprocessing: dict[str, Any] | None = None,
    ) -> None:
        self.words = words
        self.negation_window = negation_window
        self.preprocessing = preprocessing

    @property
    def english_only(self) -> bool:
        """Whether `plaudit.score` keeps other languages from it, as with the bundled list."""
        return self.words is None

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Read the word list, and take the classes from `y`. The commoner class wins a tie."""
        self.classes_, self.class_prior_ = Lexicon.classes_, Lexicon.class_prior_
        if y is not None:
            _, codes = self._examples(X, y)
            self.class_prior_ = np.bincount(codes) / len(codes)
        sentiment_of(self.classes_)
        self.weights_ = self._weights()
        return self

    def totals(self, X: Any) -> Floats:
        """The sum of each text's words' weights.

        Examples
        --------
        >>> Lexicon({"slow": -1, "tasty": 2}).totals(["Slow but tasty", "never slow"]).tolist()
        [1.0, 1.0]
        """
        weights = self.weights_ if hasattr(self, "weights_") else self._weights()
        vocabulary = Vocabulary.of([*weights, *(word + NEGATED for word in weights)])
        plain = np.array(list(weights.values()))
        values = np.concatenate([plain, -plain, [0]])  # id -1 reads the last
        preprocessing = self._preprocessing()

        def add_up(chunk: Texts) -> Floats:
            terms = preprocessing.terms(chunk)
            found = values[vocabulary.find(terms.keys)]
            return np.bincount(owners(terms.offsets), found, chunk.size).astype(np.float64)

        return np.concatenate(list(in_parallel(add_up, as_texts(X).chunks())))

    def _preprocessing(self) -> Preprocessing:
        self._require("negation_window", 0)
        return Preprocessing.of(self.preprocessing, negation=int(self.negation_window))

    def _weights(self) -> dict[str, float]:
        listed = load_lexicon(self.words)
        spelt = self._preprocessing().tokenize(as_texts(list(listed)))
        entries = list(zip(spelt, listed.values(), strict=True))
        if phrases := [word for word, terms in zip(listed, spelt, strict=True) if len(terms) > 1]:
            message = f"Left out {len(phrases)} entries of several words, such as {phrases[0]!r}."
            warnings.warn(message, stacklevel=3)
        return {terms[0]: weight for terms, weight in entries if len(terms) == 1}

    def _logits(self, texts: Texts) -> Floats:
        totals = self.totals(texts)
        logits = np.stack([-totals, np.full_like(totals, 0.5), totals], axis=1)
        return 2 * logits[:, sentiment_of(self.classes_)] + 1e-3 * self.class_prior_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
