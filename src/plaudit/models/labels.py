"""What a classifier's classes, or a customer's stars, say about sentiment."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plaudit.errors import InputError

LABELS = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(3)

_NAMES = {
    **{name: code for code, label in enumerate(LABELS) for name in (label, label[:3])},
    "false": NEGATIVE,
    "true": POSITIVE,
}
# The first that fits counts, so 0 and 1 alone are negative and positive.
_CODINGS = ({0: 0, 1: 2}, {-1: 0, 0: 1, 1: 2}, {0: 0, 1: 1, 2: 2})


def sentiment_of_stars(stars: ArrayLike) -> NDArray[np.int64]:
    """Read stars from 1 to 5 as 0 (under 2.5), 2 (over 3.5) or 1; missing ones give -1.

    Examples
    --------
    >>> sentiment_of_stars([1, 3, 4, None]).tolist()
    [0, 1, 2, -1]
    """
    stars = np.asarray(stars, np.float64)
    return np.select([stars < 2.5, stars <= 3.5, stars > 3.5], [NEGATIVE, NEUTRAL, POSITIVE], -1)


def sentiment_of(classes: Iterable[Any]) -> list[int]:
    """Read each class as 0 (negative), 1 (neutral) or 2 (positive).

    Classes may be negative/neutral/positive or neg/neu/pos in any case, booleans, 0/1, -1/0/1,
    0/1/2, or stars from 1 to 5 that include a low and a high rating.

    Examples
    --------
    >>> sentiment_of(["neg", "pos"]), sentiment_of([1, 2, 3, 4, 5])
    ([0, 2], [0, 0, 1, 2, 2])
    """
    given = [str(value) for value in classes]
    names = [name.strip().lower() for name in given]
    if all(name in _NAMES for name in names):
        return [_NAMES[name] for name in names]
    try:
        numbers = np.array(names, np.float64)
    except ValueError:
        numbers = np.array([np.nan])
    for coding in _CODINGS:
        if all(number in coding for number in numbers) and min(coding) in numbers:
            return [coding[number] for number in numbers]
    if 1 <= numbers.min() < 2.5 and 3.5 < numbers.max() <= 5:
        return sentiment_of_stars(numbers).tolist()
    odd = [name[:40] for name in given if name.strip().lower() not in _NAMES]
    raise InputError(
        f"Unknown labels {odd[:8]}{' and more' * (len(odd) > 8)}. Use negative, neutral and "
        "positive (or neg and pos), 0 and 1, -1, 0 and 1, booleans, or stars from 1 to 5."
    )


def sentiment_probabilities(model: Any, texts: Any) -> NDArray[np.float64]:
    """A fitted classifier's probabilities, summed into negative, neutral and positive columns."""
    return model.predict_proba(texts) @ np.eye(len(LABELS))[sentiment_of(model.classes_)]
