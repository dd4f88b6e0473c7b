"""py3langid's naive Bayes model of byte n-grams, run in a kernel instead of a Python loop."""

import io
import lzma
import unicodedata
from collections.abc import Collection, Iterable
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from plaudit.models.network import Floats, Shorts
from plaudit.models.simd import WIDTH, load, prefetch, store
from plaudit.text.buffers import Bytes, Positions, Texts
from plaudit.text.jit import kernel
from plaudit.text.vocabulary import Ids

_SCALE = 1024  # of the log likelihoods, which lie between -32 and 0


class Identifier:
    """Names the language of texts, choosing among `codes`."""

    def __init__(self, codes: Collection[str]) -> None:
        packed = (files("py3langid") / "data" / "model.npz.xz").read_bytes()
        with np.load(io.BytesIO(lzma.decompress(packed))) as model:
            columns = np.flatnonzero(np.isin(model["classes"], list(codes)))
            # A language that is written in two scripts has two columns.
            self._codes, owner = np.unique(model["classes"][columns], return_inverse=True)
            self._folding = np.eye(len(self._codes), dtype=np.float32)[owner]
            self._priors, weights = model["pc"][columns], model["ptc"].take(columns, axis=1)
            self._automaton = model["nextmove"], model["nextmove_row"], model["out_feat"]
        # Every float16 is looked up by its bits, which is far quicker than converting it.
        halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)
        fixed = (np.nan_to_num(halves).clip(-31.9, 31.9) * _SCALE).astype(np.int16)
        self._weights = np.pad(fixed[weights.view(np.uint16)], ((0, 0), (0, -len(columns) % WIDTH)))

    def __call__(self, strings: Iterable[str]) -> tuple[list[str], Floats]:
        """Each string's likeliest language, and its probability."""
        texts = Texts.from_strings(unicodedata.normalize("NFC", s.lower()) for s in strings)
        sizes, (features, width) = np.diff(texts.offsets), self._weights.shape
        sums = np.zeros((texts.size, width), np.float32)
        scratch = np.zeros(features, np.int32), np.empty(sizes.max(initial=0), np.int32)
        _add_up(*texts, *self._automaton, self._weights.ravel(), *scratch, sums)
        logs = sums[:, : len(self._priors)] / _SCALE + self._priors * sums.any(1, keepdims=True)
        logs /= np.sqrt(sizes.clip(1))[:, None]
        odds = np.exp(logs - logs.max(axis=1, keepdims=True)) @ self._folding
        return self._codes[odds.argmax(axis=1)].tolist(), odds.max(axis=1) / odds.sum(axis=1)


@kernel
def _add_up(
    data: Bytes,
    offsets: Positions,
    moves: NDArray[np.uint32],
    rows: NDArray[np.uint16],
    features: Ids,
    weights: Shorts,
    counts: Ids,
    seen: Ids,
    sums: Floats,
) -> None:
    """Sum the weights of each text's n-grams, each times the log of one more than its count."""
    width = sums.shape[1]
    for text in range(len(sums)):
        state = found = np.int64(0)
        for i in range(offsets[text], offsets[text + 1]):
            state = np.int64(moves[np.int64(rows[state]) * 256 + data[i]])
            feature = features[state]
            if feature >= 0:
                prefetch(weights, feature * width)
                seen[found] = feature
                found += counts[feature] == 0
                counts[feature] += 1
        total = sums[text]
        for feature in seen[:found]:
            times, counts[feature] = np.log(counts[feature] + 1.0), 0
            for at in range(0, width, WIDTH):
                store(total, at, load(weights, feature * width + at) * times + load(total, at))
