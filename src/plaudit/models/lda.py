"""Latent Dirichlet allocation: tomotopy's Gibbs sampler finds the topics."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plaudit.models.nmf import Factor
from plaudit.text.jit import kernel
from plaudit.text.vocabulary import Ids

_ALPHA, _ETA = 0.1, 0.01  # the priors on a text's topics and on a topic's words
_SWEEPS = 150


def sample_topics(counts: csr_matrix, sizes: Sequence[int], seed: int) -> Iterator[Factor]:
    """For each number of topics, give each topic's probability for every word."""
    import tomotopy

    names = np.array([str(column) for column in range(counts.shape[1])], object)
    repeats = counts.data.astype(np.int64)
    bounds = np.append(0, np.cumsum(repeats))[counts.indptr]
    texts = [text.tolist() for text in np.split(names[counts.indices.repeat(repeats)], bounds)]
    for size in sizes:
        model = tomotopy.LDAModel(k=size, alpha=_ALPHA, eta=_ETA, seed=seed)
        model.optim_interval = 0  # keep the prior that `infer` assumes
        for text in filter(None, texts):
            model.add_doc(text)
        model.train(_SWEEPS, workers=1)  # more workers would make the result vary
        topics = np.zeros((size, counts.shape[1]), np.float32)
        columns = [int(name) for name in model.used_vocabs]
        topics[:, columns] = [model.get_topic_word_dist(topic) for topic in range(size)]
        yield topics


def infer(counts: csr_matrix, topics: Factor) -> NDArray[np.float64]:
    """The number of each text's words that each topic accounts for, by expectation-maximisation."""
    by_word = np.ascontiguousarray(topics.T, np.float64).reshape(counts.shape[1], len(topics))
    loads, weights = np.zeros((counts.shape[0], len(topics))), np.empty(len(topics))
    _infer(counts.indptr, counts.indices, counts.data, by_word, weights, loads)
    return loads


@kernel
def _infer(
    offsets: Ids,
    columns: Ids,
    counts: NDArray[np.float64],
    by_word: NDArray[np.float64],
    weights: NDArray[np.float64],
    loads: NDArray[np.float64],
) -> None:
    for row in range(len(loads)):
        load = loads[row]
        for _ in range(15):
            for topic in range(len(load)):
                weights[topic], load[topic] = load[topic] + _ALPHA, 0
            for i in range(offsets[row], offsets[row + 1]):
                word, total = by_word[columns[i]], 0.0
                for topic in range(len(load)):
                    total += weights[topic] * word[topic]
                share = counts[i] / total
                for topic in range(len(load)):
                    load[topic] += share * weights[topic] * word[topic]
