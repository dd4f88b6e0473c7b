"""Inference and learning in the hidden CRF.

For a review of class y whose sentences have the hidden classes s_1 ... s_n, the score is

    priors[y] + sum over i of (emissions[i, s_i] + log links[y, s_(i-1), s_i])

where s_0 is the extra state START. A sentence's emissions are its base scores plus the weights
of its features over the square root of its length. Words never touch y.
"""

import numpy as np
from numpy.typing import NDArray

from plaudit.models.network import Floats
from plaudit.text.buffers import Positions
from plaudit.text.jit import kernel, step
from plaudit.text.vocabulary import Ids, Keys, mix

Doubles = NDArray[np.float64]
START = 3


@kernel
def hash_features(keys: Keys, bounds: Positions, shift: np.uint64, features: Ids) -> None:
    """Give each token two rows of the weights: its word's, and its pair's with the one before."""
    for s in range(len(bounds) - 1):
        before = np.uint64(0)
        for t in range(bounds[s], bounds[s + 1]):
            features[2 * t] = keys[t] >> shift
            features[2 * t + 1] = mix(before + before, keys[t]) >> shift
            before = keys[t]


@step
def _emit(features: Ids, first: int, stop: int, weights: Floats, out: Doubles) -> None:
    a = b = c = np.float32(0)
    for j in range(2 * first, 2 * stop):
        row = np.uint32(features[j])
        a, b, c = a + weights[row, 0], b + weights[row, 1], c + weights[row, 2]
    scale = 1 / np.sqrt(stop - first)
    out[0], out[1], out[2] = out[0] + a * scale, out[1] + b * scale, out[2] + c * scale


@kernel
def add_emissions(
    features: Ids, firsts: Positions, stops: Positions, weights: Floats, emissions: Doubles
) -> None:
    """Add each span's weights to its row of `emissions`."""
    for i in range(len(firsts)):
        _emit(features, firsts[i], stops[i], weights, emissions[i])


@step
def _best(values: Doubles) -> int:
    best = 1 if values[1] > values[0] else 0
    return 2 if values[2] > values[best] else best


@step
def _normalise(values: Doubles) -> None:
    """Turn three log weights into probabilities."""
    top = values[_best(values)]
    for k in range(3):
        values[k] = np.exp(values[k] - top)
    total = values[0] + values[1] + values[2]
    for k in range(3):
        values[k] /= total


@step
def _chain(local: Doubles, links: Doubles, hard: bool, paths: Doubles, work: Doubles) -> float:
    """Under one review class, the log weight of all paths (if `hard`, of the best path).

    `local` holds each sentence's exponentiated emissions. `paths` gets each sentence's marginals,
    or, if `hard`, a one for its class on the best path.
    """
    n, log_weight, weight = len(local), 0.0, 1.0
    for i in range(n):  # forward, scaled to sum to one
        for b in range(3):
            reach = links[START, b]
            if i:
                for a in range(3):
                    work[a] = paths[i - 1, a] * links[a, b]
                reach = work[_best(work)] if hard else work[0] + work[1] + work[2]
            paths[i, b] = reach * local[i, b]
        scale = paths[i, _best(paths[i])] if hard else paths[i, 0] + paths[i, 1] + paths[i, 2]
        for b in range(3):
            paths[i, b] /= scale
        weight *= scale
        if weight < 1e-200:
            log_weight, weight = log_weight + np.log(weight), 1.0
    for i in range(n - 1, -1, -1):  # backward, given the next sentence's result
        if hard:
            for a in range(3):
                work[a] = paths[i, a] * (links[a, _best(paths[i + 1])] if i < n - 1 else 1.0)
            for a in range(3):
                paths[i, a] = a == _best(work)
        elif i < n - 1:
            for b in range(3):
                reach = paths[i, 0] * links[0, b] + paths[i, 1] * links[1, b]
                work[b] = paths[i + 1, b] / (reach + paths[i, 2] * links[2, b])
            for a in range(3):
                paths[i, a] *= links[a, 0] * work[0] + links[a, 1] * work[1] + links[a, 2] * work[2]
    return log_weight + np.log(weight)


@step
def _review(
    emissions: Doubles, links: Doubles, priors: Doubles, hard: bool, paths: Doubles, work: Doubles
) -> None:
    """Put each class's log weight in ``work[0]`` and its paths in `paths`. Spoils `emissions`."""
    for i in range(len(emissions)):
        _normalise(emissions[i])
    for y in range(3):
        work[0, y] = priors[y] + _chain(emissions, links[y], hard, paths[y], work[1])


@kernel
def infer(
    emissions: Doubles,
    offsets: Positions,
    links: Doubles,
    priors: Doubles,
    hard: bool,
    paths: Doubles,
    work: Doubles,
    log_weights: Doubles,
) -> None:
    """Fill in each review's log weight for each class, and turn `emissions` into marginals.

    If `hard`, they are the weights of each class's best path, and ones along the best of all.
    """
    for r in range(len(log_weights)):
        own = emissions[offsets[r] : offsets[r + 1]]
        _review(own, links, priors, hard, paths, work)
        chances = work[0]
        for y in range(3):
            log_weights[r, y] = chances[y]
        _normalise(chances)
        for i in range(len(own)):
            for k in range(3):
                mixed = chances[0] * paths[0, i, k] + chances[1] * paths[1, i, k]
                own[i, k] = (
                    paths[_best(chances), i, k] if hard else mixed + chances[2] * paths[2, i, k]
                )


@kernel
def learn(
    features: Ids,
    bounds: Positions,
    offsets: Positions,
    base: Doubles,
    classes: Positions,
    importance: Doubles,
    order: Positions,
    links: Doubles,
    priors: Doubles,
    hard: bool,
    rate: float,
    precision: float,
    weights: Floats,
    emissions: Doubles,
    paths: Doubles,
    work: Doubles,
) -> None:
    """One pass of AdaGrad over the reviews in `order`, up the log likelihood of their classes.

    A feature's row holds its three weights, its summed squared gradient, and its share of the
    Gaussian prior for each time that it occurs.
    """
    for r in order:
        first, n, y = offsets[r], offsets[r + 1] - offsets[r], classes[r]
        for i in range(n):
            for k in range(3):
                emissions[i, k] = base[first + i, k]
            _emit(features, bounds[first + i], bounds[first + i + 1], weights, emissions[i])
        _review(emissions[:n], links, priors, hard, paths, work)
        chances, slope = work[0], work[1]
        _normalise(chances)
        for i in range(n):
            start, stop = bounds[first + i], bounds[first + i + 1]
            for k in range(3):
                expected = chances[0] * paths[0, i, k] + chances[1] * paths[1, i, k]
                expected += chances[2] * paths[2, i, k]
                slope[k] = (paths[y, i, k] - expected) * importance[y] / np.sqrt(stop - start)
            a, b, c = slope[0], slope[1], slope[2]
            size = a * a + b * b + c * c
            if size < 1e-5:  # nothing to learn from this sentence
                continue
            for j in range(2 * start, 2 * stop):
                row = weights[np.uint32(features[j])]
                row[3] += size
                pace = rate / np.sqrt(row[3])
                keep = 1 / (1 + pace * precision * row[4])
                row[0] = (row[0] + pace * a) * keep
                row[1] = (row[1] + pace * b) * keep
                row[2] = (row[2] + pace * c) * keep
