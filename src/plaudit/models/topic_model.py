"""Topics, their coherence and their table, without importing scikit-learn."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csc_matrix, csr_matrix
from threadpoolctl import ThreadpoolController

from plaudit.errors import InputError
from plaudit.models import lda, nmf
from plaudit.models.subjects import Subjects
from plaudit.text.columns import as_texts
from plaudit.text.tfidf import Floats, inverse_frequency, weigh

# How each method finds topics, and how it weighs them in a text.
METHODS: dict[str, Any] = {
    "nmf": (nmf.factorise, nmf.project),
    "lda": (lda.sample_topics, lda.infer),
}
FEWEST_TEXTS = 10
_TEXTS_A_TOPIC = 25  # when the number is chosen
_SIZES = (2, 3, 4, 6, 8, 11, 15)
_POOLS = ThreadpoolController()


def _one_thread() -> Any:
    """On matrices this thin, more BLAS threads only spin, and would change the rounding."""
    return _POOLS.limit(limits=1, user_api="blas")


def coherence(counts: csr_matrix | csc_matrix, topics: ArrayLike) -> Floats:
    """Each topic's NPMI, from -1 (its words never share a text) to 1 (they always do).

    A row of `topics` lists columns of `counts`. The figure is the mean, over its pairs of words,
    of ``ln(p(a, b) / (p(a) p(b))) / -ln p(a, b)``, where p is the share of texts.

    Examples
    --------
    >>> coherence(csr_matrix([[1, 2, 0], [0, 0, 1]]), [[0, 1], [1, 2]]).tolist()
    [1.0, -1.0]
    """
    by_word, means = counts.tocsc(), []
    for columns in np.asarray(topics):
        held = (by_word[:, columns].toarray() > 0).astype(np.float64)
        shares = held.T @ held / len(held)
        a, b = np.triu_indices(len(columns), 1)
        both = shares[a, b]
        with np.errstate(divide="ignore", invalid="ignore"):
            npmi = np.log(both / (shares[a, a] * shares[b, b])) / -np.log(both)
        means.append(np.select([both == 0, both == 1], [-1, 1], npmi).mean())
    return np.array(means)


def _by_relevance(topics: nmf.Factor) -> NDArray[np.intp]:
    """Order each topic's words by weight, marking down those that other topics weigh too."""
    own = topics / np.maximum(topics.sum(axis=0), 1e-30)
    return np.argsort(-topics * own**0.3, kind="stable")


class TopicModel:
    """`plaudit.models.Topics`, which describes the parameters, less scikit-learn's conventions."""

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        method: str = "nmf",
        n_words: int = 10,
        random_state: int | None = 0,
    ) -> None:
        self.n_topics = n_topics
        self.method = method
        self.n_words = n_words
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the topics of the texts `X`."""
        if self.method not in METHODS:
            raise InputError(f"Unknown topic method {self.method!r}. Choose from {list(METHODS)}.")
        for name, value in ("n_topics", self.n_topics), ("n_words", self.n_words):
            if value is not None and not (isinstance(value, Integral) and int(value) >= 2):
                raise InputError(f"{name} must be a whole number from 2, not {value!r}.")
        subjects, counts = Subjects.learn(as_texts(X))
        counts = counts[np.diff(counts.indptr) > 0]
        sizes, by_word = self._sizes(*counts.shape), counts.tocsc()
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        self.subjects_, self.idf_ = subjects, inverse_frequency(by_word.getnnz(0), counts.shape[0])
        matrix, find = self._weighted(counts), METHODS[self.method][0]
        with _one_thread():
            candidates = list(find(matrix, sizes, seed))
            tops = [_by_relevance(topics)[:, : self.n_words] for topics in candidates]
            scores = [coherence(by_word, top) for top in tops]
        self.coherence_by_size_ = {len(each): float(each.mean()) for each in scores}
        best = int(np.argmax([each.mean() for each in scores]))
        order = np.argsort(-self._shares(matrix, candidates[best]).sum(axis=0), kind="stable")
        self.components_, self.topic_coherence_ = candidates[best][order], scores[best][order]
        self.n_topics_, self.coherence_ = len(order), float(scores[best].mean())
        self.top_words_ = [
            [subjects.names[word] for word in top if weights[word] > 0.02 * weights[top[0]]]
            for top, weights in zip(tops[best][order], self.components_, strict=True)
        ]
        return self

    def transform(self, X: Any) -> Floats:
        """Each topic's share of each text. A row sums to 1, or to 0 if no word of it is known."""
        return self._shares(self._weighted(self.subjects_.count(as_texts(X))), self.components_)

    def _weighted(self, counts: csr_matrix) -> csr_matrix:
        return weigh(counts, self.idf_, sublinear=True) if self.method == "nmf" else counts

    def _shares(self, matrix: csr_matrix, topics: nmf.Factor) -> Floats:
        with _one_thread():
            loads = np.asarray(METHODS[self.method][1](matrix, topics), np.float64)
        return loads / np.maximum(loads.sum(axis=1, keepdims=True), 1e-30)

    def _sizes(self, texts: int, words: int) -> list[int]:
        """The numbers of topics to try: the largest few that there is text for."""
        wanted = self.n_topics or 2
        if texts < max(FEWEST_TEXTS, wanted) or words < 2 * wanted:
            raise InputError(
                f"Too little text for {wanted} topics: {texts} reviews share {words} words. It "
                f"takes at least {max(FEWEST_TEXTS, wanted)} reviews that share {2 * wanted}."
            )
        if self.n_topics:
            return [int(self.n_topics)]
        most = max(3, min(texts // _TEXTS_A_TOPIC, words // 4))
        sizes = [size for size in _SIZES if size <= min(most, words // 2)]
        # A handful of topics is often coherent, but too coarse for a large, varied set.
        return sizes[-4:] if words > 500 else sizes


def topic_table(
    model: TopicModel, texts: Any, stars: ArrayLike | None = None, scores: ArrayLike | None = None
) -> pl.DataFrame:
    """Describe a fitted model's topics over `texts`, each of which counts for its largest topic.

    Parameters
    ----------
    stars, scores
        Each text's stars and sentiment score. Missing values are left out of the means.

    Returns
    -------
    A row a topic, largest first: ``topic`` (its column in ``transform``), ``words``,
    ``coherence``, ``reviews``, ``share`` (of the reviews that have a topic), ``mean_rating`` and
    ``sentiment``.
    """
    shares: NDArray[np.float64] = model.transform(texts)
    placed, largest = shares.any(axis=1), shares.argmax(axis=1)
    sizes = np.bincount(largest[placed], minlength=model.n_topics_)

    def means(values: ArrayLike | None) -> pl.Series:
        values = np.asarray([None] * len(shares) if values is None else values, np.float64)
        if values.shape != placed.shape:
            raise InputError(f"There are {len(shares)} texts but {values.size} stars or scores.")
        known = placed & ~np.isnan(values)
        totals, counts = (np.bincount(largest[known], w, len(sizes)) for w in (values[known], None))
        return (pl.Series(totals) / pl.Series(counts).cast(pl.Float64)).fill_nan(None)

    columns = {
        "topic": np.arange(len(sizes)),
        "words": model.top_words_,
        "coherence": model.topic_coherence_,
        "reviews": sizes,
        "share": sizes / max(placed.sum(), 1),
        "mean_rating": means(stars),
        "sentiment": means(scores),
    }
    return pl.DataFrame(columns).sort("reviews", descending=True, maintain_order=True)
