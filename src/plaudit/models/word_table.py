"""A few numbers for each word, summed or maximised over spans of tokens."""

import numpy as np

from plaudit.models.network import Floats, Shorts, aligned
from plaudit.models.simd import WIDTH, larger, load, store
from plaudit.text.buffers import Positions
from plaudit.text.jit import kernel
from plaudit.text.vocabulary import Ids

_SCALE = 512


class WordTable:
    """Up to 32 columns of values between -64 and 64, a row for each word id."""

    def __init__(self, values: Floats) -> None:
        rows, self.columns = values.shape
        self._table = aligned(np.broadcast_to(np.int16(0), (rows, WIDTH)), np.int16)
        fixed = np.rint(np.clip(values.astype(np.float32) * _SCALE, -32767, 32767))
        self._table.reshape(rows, WIDTH)[:, : self.columns] = fixed

    def sums(self, ids: Ids, firsts: Positions, stops: Positions, *, peaks: int = 0) -> Floats:
        """Each column's sum over each span; for the first `peaks` columns, its maximum."""
        out = np.empty((len(firsts), self.columns), np.float32)
        _gather(self._table, ids, firsts, stops, peaks, np.empty(2 * WIDTH, np.float32), out)
        return out


@kernel
def _gather(
    table: Shorts,
    ids: Ids,
    firsts: Positions,
    stops: Positions,
    peaks: int,
    work: Floats,
    out: Floats,
) -> None:
    for i in range(len(out)):
        total = load(table, 0) * 0.0
        top = total - 32767.0
        for t in range(firsts[i], stops[i]):
            row = load(table, ids[t] * WIDTH)
            total, top = total + row, larger(top, row)
        store(work, 0, total)
        store(work, WIDTH, top)
        for k in range(out.shape[1]):
            out[i, k] = work[k + WIDTH * (k < peaks)] * (1 / _SCALE)
