"""The student's vocabulary, and what pretrained models know about each word in it."""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.decomposition import PCA

from plaudit.models.word_ids import WordIds
from plaudit.text.buffers import Texts
from plaudit.text.tokens import tokenize
from training import variations
from training.label import encode

WORDS = 40_000
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def vocabulary(work: Path) -> WordIds:
    """The commonest Latin-script tokens, and the emoji that the variations teach."""
    counts = pl.read_parquet(work / "words.parquet")
    wanted = ~pl.col("word").str.contains(r"^@.|[\p{L}&&\P{Latin}]|\d{4}")
    faces = Texts.from_strings([*variations.GLAD, *variations.SOUR, *variations.PLAIN])
    words = [*counts.filter(wanted)["word"][:WORDS], *tokenize(faces).spellings.to_list()]
    return WordIds(Texts.from_strings(dict.fromkeys(words)))


def word_vectors(work: Path) -> np.ndarray:
    """A row of features for each row of the vocabulary; zeros for unknown tokens.

    They hold a sentence encoder's view of the word's meaning and the teacher's of its tone, so
    that a word too rare to learn from still starts beside words like it.
    """
    path, ids = work / "word-vectors.npy", vocabulary(work)
    if not path.exists():
        words = ids.words.to_list()
        views = [
            (encode(ENCODER, words, classify=False), 128),
            (encode(work / "teacher", words, classify=False), 64),
        ]
        reduced = [PCA(size, random_state=0).fit_transform(view) for view, size in views]
        vectors = np.hstack([view / view.std(0) ** 0.5 for view in reduced])
        np.save(path, np.pad(vectors / vectors.std(), ((0, ids.rows - len(words)), (0, 0))))
    return np.load(path).astype(np.float32)
