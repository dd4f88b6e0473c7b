"""`train` and `words` on Spark."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from plaudit import __version__
from plaudit.errors import InputError
from plaudit.models.labels import LABELS, NEUTRAL, sentiment_of_stars
from plaudit.models.telling import GROUPS, Phrases
from plaudit.pipeline.examples import FEWEST_A_CLASS, FEWEST_TEXTS
from plaudit.pipeline.folder import staged
from plaudit.pipeline.spark.session import spark_session
from plaudit.pipeline.spark.shards import Shards, uri
from plaudit.pipeline.words import word_summary
from plaudit.text.columns import as_texts
from plaudit.text.ngrams import learn_ngrams
from plaudit.text.preprocessing import Preprocessing
from plaudit.text.threads import single_threaded
from plaudit.text.wordlists import NEGATORS

MOST_PHRASES = 2_000_000  # the commonest, that reach the driver


@contextmanager
def _reviews(source: Any, columns: dict[str, Any], work: Path) -> Iterator[Any]:
    """The reviews that have text, one for each source id: text, stars, text_hash and sentiment."""
    if columns.pop("label", None):
        raise InputError("On Spark the classes come from stars. Name their column with --rating.")

    def with_sentiment(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            stars = batch["stars"].to_numpy(zero_copy_only=False)
            yield batch.append_column("sentiment", pa.array(sentiment_of_stars(stars)))

    with spark_session() as session:
        from pyspark.sql import Window, functions

        shards = Shards(session, source, {"date": "none", **columns}, work)
        schema = "text string, stars double, text_hash long"
        rows = shards.frame(f"{schema}, source_id string, review long").dropna(subset="text")
        one_review = functions.coalesce(
            "source_id", functions.concat(functions.lit("\x1f"), "review")
        )
        place = functions.row_number().over(Window.partitionBy(one_review).orderBy("review"))
        rows = (
            rows.withColumn("place", place).filter("place = 1").select("text", "stars", "text_hash")
        )
        reviews = rows.mapInArrow(with_sentiment, f"{schema}, sentiment long").persist()
        try:
            yield reviews
        finally:
            reviews.unpersist()


def _pipeline() -> Any:
    from pyspark.ml import Pipeline, classification, feature

    stop_words = feature.StopWordsRemover.loadDefaultStopWords("english")
    stop_words = [word for word in stop_words if word.replace("'", "") not in NEGATORS]
    stages: list[Any] = [
        feature.RegexTokenizer(inputCol="text", outputCol="tokens", pattern=r"[^\p{L}\p{N}']+"),
        feature.StopWordsRemover(inputCol="tokens", outputCol="words", stopWords=stop_words),
        feature.CountVectorizer(inputCol="words", outputCol="counts", minDF=2),
        feature.IDF(inputCol="counts", outputCol="features"),
        classification.LogisticRegression(regParam=0.02, maxIter=30),
    ]
    return Pipeline(stages=stages)


def train(
    source: Any,
    *,
    output: str | os.PathLike[str],
    neutral: bool = False,
    seed: int = 0,
    **columns: Any,
) -> dict[str, Any]:
    """Fit Spark ML's TF-IDF logistic regression on nine tenths of the reviews; test on the rest.

    `output` becomes a folder with ``summary.json`` and ``pipeline``, which Spark's
    ``PipelineModel.load`` opens. Its predictions index the summary's ``labels``.
    """
    with (
        staged(Path(output), "labels") as folder,
        _reviews(source, columns, folder.parent) as reviews,
    ):
        from pyspark.sql import functions

        codes = [code for code in range(len(LABELS)) if neutral or code != NEUTRAL]
        reviews = reviews.filter(reviews.sentiment.isin(codes))
        sizes = dict(sorted(reviews.groupBy("sentiment").count().collect()))
        examples = {LABELS[code]: size for code, size in sizes.items()}
        if (
            len(sizes) < 2
            or sum(sizes.values()) < FEWEST_TEXTS
            or min(sizes.values()) < FEWEST_A_CLASS
        ):
            raise InputError(
                f"Too few rated reviews: {examples}. It takes two classes, {FEWEST_TEXTS} reviews "
                f"in all and {FEWEST_A_CLASS} of each class."
            )
        label = (
            functions.array_position(
                functions.lit(list(sizes)).cast("array<long>"), reviews.sentiment
            )
            - 1
        )
        reviews = reviews.withColumn("label", label.cast("double"))
        # Dealing by the text's hash keeps its copies on one side.
        tested = (
            functions.pmod(functions.xxhash64("text_hash", functions.lit(seed)), functions.lit(10))
            == 0
        )
        model = _pipeline().fit(reviews.filter(~tested))
        confusion = np.zeros((len(sizes), len(sizes)), int)
        for true, said, n in (
            model.transform(reviews.filter(tested)).groupBy("label", "prediction").count().collect()
        ):
            confusion[int(true), int(said)] = n
        if not confusion.any():
            raise InputError("Too few distinct reviews to leave any for testing. Add more.")
        f1 = 2 * np.diag(confusion) / np.maximum(confusion.sum(axis=0) + confusion.sum(axis=1), 1)
        test = {
            "reviews": int(confusion.sum()),
            "accuracy": float(np.trace(confusion) / confusion.sum()),
        }
        test |= {"macro_f1": float(f1.mean())}
        summary = {"plaudit_version": __version__, "labels": list(examples), "examples": examples}
        summary |= {"test": test | {"f1": dict(zip(examples, f1.tolist(), strict=True))}}
        model.save(uri(folder / "pipeline", glob=False))
        (folder / "summary.json").write_text(json.dumps(summary, indent=1) + "\n", "utf-8")
    return summary


def _count(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Each batch's reviews with each phrase, by group, and with each word (`held`)."""
    for batch in batches:
        with single_threaded():
            texts = as_texts(batch["text"])
            phrases = Phrases.count(texts, batch["stars"].to_numpy(zero_copy_only=False), fewest=1)
            words, held, _ = learn_ngrams(texts, Preprocessing(), binary=True)
        names = pl.Series(words.names(np.arange(len(words))), dtype=pl.String)
        plain = pl.DataFrame({"phrase": names, "held": held.getnnz(axis=0).astype(np.int64)})
        both = pl.concat([phrases.counts, plain], how="diagonal").fill_null(0)
        table = both.to_arrow(compat_level=pl.CompatLevel.oldest())
        yield from table.cast(table.schema.set(0, pa.field("phrase", pa.string()))).to_batches()


def words(source: Any, *, top: int = 20, **columns: Any) -> dict[str, Any]:
    """`plaudit.pipeline.words.words`, counted on Spark. Executors must share the current folder."""
    scratch = tempfile.TemporaryDirectory(prefix=".plaudit-", dir=Path.cwd())
    with scratch as work, _reviews(source, columns, Path(work)) as reviews:
        sizes = dict(reviews.groupBy("sentiment").count().collect())
        counts = reviews.mapInArrow(_count, "phrase string, happy long, unhappy long, held long")
        counts = counts.groupBy("phrase").sum().toDF("phrase", *GROUPS, "held").persist()
        vocabulary, held = counts.filter("held > 0").selectExpr("count(*)", "sum(held)").first()
        common = counts.filter("happy + unhappy >= 2").drop("held")
        common = common.orderBy((common.happy + common.unhappy).desc(), "phrase").limit(
            MOST_PHRASES
        )
        phrases = Phrases(
            np.array([sizes.get(2, 0), sizes.get(0, 0)]), pl.DataFrame(common.toArrow())
        )
        counts.unpersist()
    return word_summary(phrases, sum(sizes.values()), vocabulary, held or 0, top)
