"""The topics of a set of reviews, with their ratings and sentiment."""

from typing import Any

from plaudit.models.topic_model import TopicModel, topic_table
from plaudit.pipeline.examples import read_texts
from plaudit.pipeline.scoring import score

SAMPLE = 20_000


def topics(
    source: Any,
    n_topics: int | None = None,
    *,
    method: str = "nmf",
    n_words: int = 10,
    seed: int = 0,
    **columns: Any,
) -> dict[str, Any]:
    """Fit `plaudit.models.Topics` on up to 20,000 distinct reviews, and describe all by it.

    Where most reviews are in English the others are left out, as each language would otherwise
    make a topic of its own. `source` and `columns` are as for `plaudit.read`.

    Returns
    -------
    What `plaudit topics --json` prints, with the rows of `topic_table` as ``topics``.

    Examples
    --------
    >>> import polars as pl
    >>> texts = [f"{said}, {n}" for n in range(8) for said in ("Cold coffee", "Street noise")]
    >>> sorted(sorted(row["words"]) for row in topics(pl.DataFrame({"text": texts}), 2)["topics"])
    [['coffee', 'cold'], ['noise', 'street']]
    """
    everything = read_texts(source, **columns)
    everything = everything.with_columns(score(everything["text"])["score"])
    english = everything.drop_nulls("score")
    reviews = english if 2 * english.height > everything.height else everything
    sample = reviews.sort("key", "text").unique("key", keep="first", maintain_order=True)
    model = TopicModel(n_topics, method=method, n_words=n_words, random_state=seed)
    model.fit(sample["text"].head(SAMPLE))
    return {
        "method": method,
        "reviews": reviews.height,
        "left_out": everything.height - reviews.height,
        "coherence": model.coherence_,
        "coherence_by_size": model.coherence_by_size_,
        "topics": topic_table(model, *reviews.select("text", "stars", "score")).to_dicts(),
    }
