"""What happy and unhappy customers say, word by word."""

from typing import Any

import numpy as np

from plaudit.errors import InputError
from plaudit.models.telling import GROUPS, Phrases
from plaudit.pipeline.examples import read_examples
from plaudit.text.columns import as_texts
from plaudit.text.ngrams import learn_ngrams
from plaudit.text.preprocessing import Preprocessing

_STARS = np.array([1, 3, 5, np.nan])  # for each sentiment; -1 reads the last


def words(
    source: Any, *, top: int = 20, label: str | None = None, **columns: Any
) -> dict[str, Any]:
    """The telling phrases and commonest bigrams of happy and unhappy customers.

    Parameters
    ----------
    source, **columns
        As for `plaudit.read`.
    top
        The rows for each group.
    label
        A column of labels to group by, instead of stars.

    Returns
    -------
    What `plaudit words --json` prints: ``reviews`` in all and for each of ``groups``; the
    ``vocabulary``, or number of distinct words; ``sparsity``, the share of zeros in the matrix of
    reviews by words; the rows of `telling_words` as ``telling``; and ``bigrams``.

    Examples
    --------
    >>> import polars as pl
    >>> reviews = pl.DataFrame({"text": ["Clean room", "Dirty room"] * 9, "rating": [5, 1] * 9})
    >>> found = words(reviews)
    >>> found["vocabulary"], [row["phrase"] for row in found["telling"]]
    (3, ['clean', 'dirty'])
    """
    examples = read_examples(source, label, **columns)
    texts = as_texts(examples["text"])
    phrases = Phrases.count(texts, _STARS[examples["sentiment"]])
    vocabulary, held, _ = learn_ngrams(texts, Preprocessing(), binary=True)
    return word_summary(phrases, texts.size, len(vocabulary), held.nnz, top)


def word_summary(
    phrases: Phrases, reviews: int, vocabulary: int, held: int, top: int
) -> dict[str, Any]:
    """The result of `words`, where `held` pairs of a review and a word occur."""
    groups = dict(zip(GROUPS, phrases.sizes.tolist(), strict=True))
    if not phrases.sizes.all():
        raise InputError(
            f"It takes both happy (4-5 stars) and unhappy (1-2) reviews to compare; found {groups}."
        )
    return {
        "reviews": reviews,
        "groups": groups,
        "vocabulary": vocabulary,
        "sparsity": 1 - held / max(reviews * vocabulary, 1),
        "telling": phrases.telling(top).to_dicts(),
        "bigrams": phrases.bigrams(top).to_dicts(),
    }
