"""Non-negative matrix factorisation by alternating coordinate descent (HALS).

Both factors are held with a row a topic, so that each update works on contiguous memory.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags

Factor = NDArray[np.float32]

_MOST_ROUNDS = 60
_SETTLED = 2e-4  # the least gain in explained variance, as a share of it, that earns a round


def factorise(matrix: csr_matrix, sizes: Sequence[int], seed: int) -> Iterator[Factor]:
    """For each number of topics, give the topics' word weights, in rows of unit length."""
    # Rows of equal length would let two-word reviews, which one topic fits exactly, set the topics.
    emphasis = np.minimum(np.diff(matrix.indptr), 100) ** 0.25
    matrix = (diags(emphasis) @ matrix).astype(np.float32)
    transposed = matrix.T.tocsr()
    start = _start(matrix, transposed, max(sizes), seed)
    for size in sizes:
        topics, loads = start[:size].copy(), np.zeros((size, matrix.shape[0]), np.float32)
        explained = 0.0
        for _ in range(_MOST_ROUNDS):
            _descend(loads, topics @ topics.T, (matrix @ topics.T).T, 2)
            gram, target = loads @ loads.T, (transposed @ loads.T).T
            _descend(topics, gram, target, 2)
            before = explained
            explained = float(2 * (topics * target).sum() - (gram * (topics @ topics.T)).sum())
            if explained - before < _SETTLED * explained:
                break
        lengths = np.linalg.norm(topics, axis=1)
        alive = (lengths > 0) & loads.any(axis=1)
        yield topics[alive] / lengths[alive, None]


def project(matrix: csr_matrix, topics: Factor) -> Factor:
    """The non-negative weight of each topic in each row of `matrix`."""
    loads = np.zeros((len(topics), matrix.shape[0]), np.float32)
    _descend(loads, topics @ topics.T, (matrix @ topics.T).T, 12)
    return loads.T


def _descend(factor: Factor, gram: Factor, target: Factor, sweeps: int) -> None:
    """Set each row in turn to its best non-negative value, given the others."""
    scale = np.maximum(gram.diagonal(), np.float32(1e-12))[:, None]
    coupling, goal = gram / scale, np.divide(target, scale, dtype=np.float32, order="C")
    np.fill_diagonal(coupling, 0)
    for row in [*range(len(factor))] * sweeps:
        np.maximum(goal[row] - coupling[row] @ factor, 0, out=factor[row])


def _start(matrix: csr_matrix, transposed: csr_matrix, size: int, seed: int) -> Factor:
    """The larger-signed half of each leading singular vector (NNDSVD), by power iteration."""
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], size + 8), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(transposed @ (matrix @ basis))[0]
    projected = matrix @ basis
    vectors = (basis @ np.linalg.eigh(projected.T @ projected)[1]).T[::-1][:size]
    signs = np.where((vectors * np.abs(vectors)).sum(axis=1, keepdims=True) < 0, -1, 1)
    return np.maximum(vectors * signs, 0).astype(np.float32)
