"""Topic models as a scikit-learn transformer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from plaudit.models.topic_model import TopicModel
from plaudit.text.vectorizer import TextEstimator


class Topics(TopicModel, TransformerMixin, TextEstimator):
    """Find what raw texts are about.

    Function words, filler and bare verdicts such as "great" are left out, so that topics are
    subjects. Fewer than ten usable texts raise `InputError`.

    Parameters
    ----------
    n_topics
        By default, several numbers up to 15 are tried, and the most coherent is kept.
    method
        ``"nmf"`` factorises the TF-IDF matrix; ``"lda"`` samples latent Dirichlet allocation.
    n_words
        The most words that describe a topic; its coherence is measured on them.
    random_state
        The seed; None gives a new one each time.

    Attributes
    ----------
    top_words_
        Each topic's words, most typical first. The largest topic comes first.
    coherence_, topic_coherence_
        NPMI over the fitted texts, from -1 to 1: the mean, and each topic's.
    coherence_by_size_
        The mean coherence for each number of topics that was tried.
    n_topics_, components_
        The number of topics, and their weights for the words in ``subjects_.names``.

    Examples
    --------
    >>> texts = ["Cold coffee at breakfast"] * 8 + ["Street noise, thin walls"] * 6
    >>> [sorted(words) for words in Topics(2).fit(texts).top_words_]
    [['breakfast', 'coffee', 'cold'], ['noise', 'street', 'thin', 'walls']]
    """

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each topic's share of each text. A row sums to 1, or to 0 if no word of it is known."""
        check_is_fitted(self)
        return super().transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name each topic by its number and first three words."""
        check_is_fitted(self)
        return np.array([" ".join([str(i), *w[:3]]) for i, w in enumerate(self.top_words_)], object)
