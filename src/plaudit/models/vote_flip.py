"""The word-list baseline of Täckström and McDonald (2011)."""

from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from plaudit.models.crf_kernels import Doubles
from plaudit.models.hidden_crf import StarClassifier
from plaudit.models.opinion_words import WordList, load_lexicon
from plaudit.text.buffers import Texts
from plaudit.text.sentences import parse
from plaudit.text.threads import in_parallel
from plaudit.text.tokens import tokenize
from plaudit.text.vocabulary import WordClasses
from plaudit.text.wordlists import NEGATORS


class VoteFlip(StarClassifier):
    """Count a sentence's positive and negative words; an odd number of negators flips the winner.

    A tie is neutral. A review takes the sign that more of its sentences have. Nothing is learnt,
    and the probabilities only mark the label.

    Parameters
    ----------
    words
        As for `Lexicon`. Only the sign of each weight counts.

    Examples
    --------
    >>> VoteFlip().predict(["The room was not clean", "We left on Monday"]).tolist()
    ['negative', 'neutral']
    """

    def __init__(self, words: WordList = None) -> None:
        self.words = words

    @property
    def english_only(self) -> bool:
        """Whether `plaudit.score` keeps other languages from it, as with the bundled list."""
        return self.words is None

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Read the word list."""
        self.weights_ = load_lexicon(self.words)
        return self

    def _logits(self, texts: Texts) -> Doubles:
        weights = self.weights_ if hasattr(self, "weights_") else load_lexicon(self.words)
        tokens = tokenize(Texts.from_strings(weights))
        single = np.diff(tokens.offsets) == 1
        spelt = np.array(tokens.spellings.take(tokens.offsets[:-1][single]).to_list())
        signs = np.sign(list(weights.values()))[single]
        classes = WordClasses([spelt[signs < 0], spelt[signs > 0], NEGATORS])

        def vote(chunk: Texts) -> Doubles:
            parsed = parse(chunk)
            bits = classes.find(parsed.keys)
            bits[bits >= 4] = 4  # a negator casts no vote of its own
            down, up, negators = (
                np.diff(np.append(0, np.cumsum(bits & bit > 0))[parsed.bounds]) for bit in (1, 2, 4)
            )
            votes = np.sign(up - down) * (1 - 2 * (negators % 2))
            return np.sign(np.bincount(parsed.reviews, votes, chunk.size))

        winners = np.concatenate(list(in_parallel(vote, texts.chunks()))).astype(int)
        return 4 * np.eye(3)[winners + 1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
