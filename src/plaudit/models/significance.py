"""The test behind every band and change, and false-discovery control."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

Doubles = NDArray[np.float64]

Z95 = 1.959964
FALSE_DISCOVERY_RATE = 0.07


def _divergence(mean: Doubles, down: Doubles, up: Doubles) -> Doubles:
    """The cost, in nats a vote, of tilting votes of -1, 0 and 1 until their mean is `mean`."""
    mean = np.clip(mean, -1 + 1e-9, 1 - 1e-9)
    level = 1 - down - up
    root = np.sqrt((mean * level) ** 2 + 4 * up * down * (1 - mean**2))
    tilt = np.where(
        mean > 0,
        (mean * level + root) / (2 * up * (1 - mean)),
        2 * down * (1 + mean) / (root - mean * level + 1e-300),
    )
    return np.log(tilt) * mean - np.log(down / tilt + level + up * tilt)


def difference_p(part: Doubles, whole: Doubles) -> Doubles:
    """The two-sided p-value that a part's votes have the same mean as the rest of the whole's.

    The last axis counts votes: all, negative, positive. The statistic is a likelihood ratio with
    a continuity correction, which stays accurate for few and lopsided votes, where a t-test
    does not. With no positive votes it compares two rates.
    """
    n, total = part[..., 0], whole[..., 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        down, up = (np.clip(whole[..., k] / total, 1e-12, 1 - 1e-9) for k in (1, 2))
        mean = up - down
        excess = part[..., 2] - part[..., 1] - n * mean
        excess = np.sign(excess) * np.maximum(np.abs(excess) - 0.5, 0)
        ratio = n * _divergence(mean + excess / n, down, up)
        ratio += (total - n) * _divergence(mean - excess / (total - n), down, up)
    return 2 * ndtr(-np.sqrt(2 * np.nan_to_num(ratio).clip(0)))


def discoveries(p: Doubles, rate: float = FALSE_DISCOVERY_RATE) -> NDArray[np.bool_]:
    """Benjamini and Hochberg's procedure. NaN stands for a test that was not made.

    Examples
    --------
    >>> discoveries(np.array([0.001, 0.2, np.nan, 0.02])).tolist()
    [True, False, False, True]
    """
    rising = np.sort(p[~np.isnan(p)])
    passed = rising[rising * len(rising) <= rate * np.arange(1, len(rising) + 1)]
    return p <= passed.max(initial=-1)
