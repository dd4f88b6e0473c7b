"""TF-IDF weights."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plaudit.text.buffers import Positions
from plaudit.text.jit import kernel
from plaudit.text.vocabulary import Ids

Floats = NDArray[np.float64]


def inverse_frequency(holders: Positions, texts: int) -> Floats:
    """``ln((1 + N) / (1 + df)) + 1`` for terms that `holders` of the `texts` hold."""
    return np.log((1 + texts) / (1 + holders)) + 1


def weigh(counts: csr_matrix, idf: Floats, *, sublinear: bool) -> csr_matrix:
    """Turn counts into TF-IDF rows of unit length, in place."""
    if idf.shape != counts.shape[1:]:
        raise ValueError(f"{len(idf)} weights for {counts.shape[1]} columns")
    _weigh(counts.indptr, counts.indices, counts.data, idf, bool(sublinear))
    return counts


@kernel
def _weigh(offsets: Ids, columns: Ids, values: Floats, idf: Floats, sublinear: bool) -> None:
    for row in range(len(offsets) - 1):
        mine, where = values[offsets[row] : offsets[row + 1]], columns[offsets[row] :]
        if sublinear:
            for i in range(len(mine)):
                if mine[i] > 1:
                    mine[i] = 1 + np.log(mine[i])
        squares = 0.0
        for i in range(len(mine)):
            mine[i] *= idf[where[i]]
            squares += mine[i] ** 2
        scale = 1 / np.sqrt(squares)
        for i in range(len(mine)):
            mine[i] *= scale
