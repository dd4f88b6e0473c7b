"""The built-in model's network: a two-way GRU, max and mean pooling, and one hidden layer.

Each word's embedding and input weights are folded into one row of a table. Spans of like length
step together, so that the processor always has independent work. A span's result depends on
that span alone: never on its batch or on the number of threads.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plaudit.models.simd import WIDTH, larger, load, prefetch, products, smaller, store
from plaudit.text.buffers import Positions
from plaudit.text.jit import kernel, step
from plaudit.text.vocabulary import Ids

Floats = NDArray[np.float32]
Shorts = NDArray[np.int16]

_LANES, _ROWS = 16, 4
_GATES = 3 * WIDTH  # reset, update, candidate
_POOLED = 4 * WIDTH  # max and mean, in each direction
# Fixed-point scales: inputs reach 32, recurrent weights 16 and states 1.
_INPUT, _WEIGHT, _STATE = 1024, 2048, 4096


def _on_cache_line(size: int, dtype: type) -> NDArray[Any]:
    room: NDArray[Any] = np.empty(size + 64, dtype)
    return room[-room.ctypes.data % 64 // room.itemsize :][:size]


def aligned(values: NDArray[Any], dtype: type) -> NDArray[Any]:
    """A flat copy that starts on a cache line."""
    flat = _on_cache_line(values.size, dtype)
    flat[:] = values.ravel()
    return flat


class Network:
    """Runs the network. `weights` uses PyTorch's layout and gate order, one row a direction."""

    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        # sigmoid(x) = (1 + tanh(x / 2)) / 2, so halving two gates leaves only tanh to compute.
        halve = np.repeat(np.array([0.5, 0.5, 1], np.float32), WIDTH)
        bias = weights["input_bias"] + weights["state_bias"] * (halve < 1)
        inputs = (weights["input_weight"] * halve[:, None] * _INPUT).reshape(2 * _GATES, -1)
        spare = (0, -len(weights["embedding"]) % _ROWS)
        vectors = np.pad(weights["embedding"], (spare, (0, 0))).astype(np.float32)
        vectors *= np.pad(weights["embedding_scale"], spare)[:, None]
        table = _on_cache_line(len(vectors) * 2 * _GATES, np.int16)
        layer = self._layer(inputs, (bias * halve * _INPUT).ravel())
        blocks = vectors.reshape(len(vectors) // _ROWS, -1)
        _fold(blocks, *layer, np.empty(_ROWS * 2 * _GATES, np.float32), table)
        recurrent = (weights["state_weight"] * (0.5 * _WEIGHT)).reshape(2, _GATES, WIDTH // 2, 2)
        self._arrays = (
            table,
            aligned(np.rint(recurrent.transpose(0, 2, 1, 3)), np.int16),
            aligned(weights["state_bias"][:, 2 * WIDTH :] * 0.5, np.float32),
            *self._layer(weights["hidden_weight"], weights["hidden_bias"]),
            *self._layer(weights["output_weight"], weights["output_bias"]),
        )
        self.outputs = len(weights["output_bias"])

    @staticmethod
    def _layer(weight: Floats, bias: Floats) -> tuple[Floats, Floats]:
        spare = -len(bias) % WIDTH
        padded = np.pad(weight, ((0, spare), (0, 0))).T
        return aligned(padded, np.float32), aligned(np.pad(bias, (0, spare)), np.float32)

    def run(self, ids: Ids, firsts: Positions, stops: Positions) -> Floats:
        """The outputs for each non-empty span ``ids[firsts[i]:stops[i]]``, a row a span."""
        order = (firsts - stops).argsort()
        out = np.empty((len(order), self.outputs), np.float32)
        # Each lane's state, gates and pools, then the hidden layer's rows and room to align it all.
        work = np.zeros(_LANES * (WIDTH + _GATES + _POOLED) + _ROWS * 128, np.float32)
        states = np.empty((_LANES + 1) * WIDTH, np.int16)
        _run(ids, firsts[order], stops[order], order, *self._arrays, work, states, out)
        return out


@step
def _tanh(x: Any) -> Any:
    """A Padé approximant, within 0.0014 of tanh."""
    x = smaller(larger(x, -3.646), 3.646)
    square = x * x
    return x * ((square + 105.0) * square + 945.0) / ((square * 15.0 + 420.0) * square + 945.0)


@step
def _dense(inputs: Floats, weight: Floats, bias: Floats, floor: float, out: Floats) -> None:
    """A layer for _ROWS rows of inputs at once, so that each weight is loaded once for them all."""
    size = len(bias)
    count = len(weight) // size
    for j in range(0, size, WIDTH):
        a = b = c = d = load(bias, j)
        for i in range(count):
            weights = load(weight, i * size + j)
            a = a + weights * inputs[i]
            b = b + weights * inputs[count + i]
            c = c + weights * inputs[2 * count + i]
            d = d + weights * inputs[3 * count + i]
        store(out, j, larger(a, floor))
        store(out, size + j, larger(b, floor))
        store(out, 2 * size + j, larger(c, floor))
        store(out, 3 * size + j, larger(d, floor))


@kernel
def _fold(vectors: Floats, weight: Floats, bias: Floats, folded: Floats, table: Shorts) -> None:
    for block in range(len(vectors)):
        _dense(vectors[block], weight, bias, -32767.0, folded)
        for at in range(0, len(folded), WIDTH):
            store(table, block * len(folded) + at, smaller(load(folded, at), 32767.0))


@kernel
def _run(
    ids: Ids,
    firsts: Positions,
    stops: Positions,
    order: Positions,
    table: Shorts,
    recurrent: Shorts,
    candidate_bias: Floats,
    hidden_weight: Floats,
    hidden_bias: Floats,
    output_weight: Floats,
    output_bias: Floats,
    work: Floats,
    quantised: Shorts,
    out: Floats,
) -> None:
    work = work[-np.int64(work.ctypes.data) % 64 // 4 :]
    quantised = quantised[-np.int64(quantised.ctypes.data) % 64 // 2 :]
    states, gates = work, work[_LANES * WIDTH :]
    pooled = gates[_LANES * _GATES :]
    hidden = pooled[_LANES * _POOLED :]
    unit = 1 / (_WEIGHT * _STATE)
    for group in range(0, len(order), _LANES):
        lanes = _LANES if group + _LANES < len(order) else len(order) - group
        first, stop = firsts[group:], stops[group:]
        for way in range(2):
            pool = pooled[way * WIDTH :]
            for lane in range(lanes):
                store(states, lane * WIDTH, 0.0)
                store(quantised, lane * WIDTH, 0.0)
                store(pool, lane * _POOLED, -1.0)
                store(pool, lane * _POOLED + 2 * WIDTH, 0.0)
            active = lanes
            for t in range(stop[0] - first[0]):
                while stop[active - 1] - first[active - 1] <= t:
                    active -= 1
                for lane in range(active):
                    row = (ids[stop[lane] - 1 - t if way else first[lane] + t] * 2 + way) * _GATES
                    for gate in range(3):
                        prefetch(table, row + gate * WIDTH)
                    a, b, c = products(recurrent, way * _GATES * WIDTH, quantised, lane * WIDTH)
                    store(gates, lane * _GATES, a * unit)
                    store(gates, lane * _GATES + WIDTH, b * unit)
                    store(gates, lane * _GATES + 2 * WIDTH, c * unit)
                for lane in range(active):
                    row = (ids[stop[lane] - 1 - t if way else first[lane] + t] * 2 + way) * _GATES
                    at = lane * _GATES
                    reset = _tanh(load(table, row) * (1 / _INPUT) + load(gates, at))
                    keep = _tanh(load(table, row + WIDTH) * (1 / _INPUT) + load(gates, at + WIDTH))
                    carried = load(gates, at + 2 * WIDTH) + load(candidate_bias, way * WIDTH)
                    fresh = load(table, row + 2 * WIDTH) * (1 / _INPUT) + carried
                    store(gates, at, reset * carried + fresh)
                    store(gates, at + WIDTH, keep * 0.5 + 0.5)
                for lane in range(active):
                    new = _tanh(load(gates, lane * _GATES))
                    keep = load(gates, lane * _GATES + WIDTH)
                    state = (load(states, lane * WIDTH) - new) * keep + new
                    store(states, lane * WIDTH, state)
                    store(quantised, lane * WIDTH, state * _STATE)
                    at = lane * _POOLED
                    store(pool, at, larger(state, load(pool, at)))
                    store(pool, at + 2 * WIDTH, state + load(pool, at + 2 * WIDTH))
        for lane in range(lanes):
            for at in range(lane * _POOLED + 2 * WIDTH, (lane + 1) * _POOLED, WIDTH):
                store(pooled, at, load(pooled, at) * (1 / (stop[lane] - first[lane])))
        for lane in range(lanes):
            if lane % _ROWS == 0:
                _dense(pooled[lane * _POOLED :], hidden_weight, hidden_bias, 0.0, hidden)
                _dense(hidden, output_weight, output_bias, -np.inf, gates)
            for k in range(out.shape[1]):
                out[order[group + lane], k] = gates[lane % _ROWS * len(output_bias) + k]
