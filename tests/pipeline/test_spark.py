import json
import os
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plaudit
from plaudit.pipeline.spark.session import spark_session
from plaudit.pipeline.words import words

# In CI a missing pyspark is a failure, not a skip.
if not os.environ.get("CI"):
    pytest.importorskip("pyspark")
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.fixture(scope="module")
def spark():
    with spark_session() as session:
        yield session


@pytest.fixture(scope="module")
def messy(demo):
    """Reviews with repeats, far apart, both with and without ids."""
    rows = demo[::3].with_columns(
        review_id=pl.when(pl.col("text").str.len_chars() < 200).then("review_id")
    )
    return pl.concat([rows, rows[:150]])


@pytest.fixture(scope="module")
def local(messy):
    return plaudit.analyze(messy, by="traveller")


def rounded(value):
    return json.loads(json.dumps(value, default=str), parse_float=lambda x: round(float(x), 7))


def assert_same(found, local):
    assert found.summary["read"]["statuses"]["duplicate"] > 100
    assert_frame_equal(found.scorecard, local.scorecard)
    for key in local.summary.keys() - {"read"}:
        assert rounded(found.summary[key]) == rounded(local.summary[key]), key
    for table, columns in (
        ("reviews", ["source_id", "status", "copied"]),
        ("mentions", ["aspect", "text"]),
    ):
        frames = (
            getattr(each, table).select(*columns, "label", "score") for each in (found, local)
        )
        assert_frame_equal(*frames, check_row_order=False)


@pytest.mark.parametrize("partitions", [1, 5])
def test_a_frame_gives_the_local_result(spark, messy, local, partitions):
    frame = spark.createDataFrame(messy.to_arrow(compat_level=pl.CompatLevel.oldest()))
    assert_same(plaudit.spark.analyze(frame.repartition(partitions), by="traveller"), local)


def test_files_give_the_local_result(spark, messy, local, tmp_path):
    messy[:800].write_csv(tmp_path / "a.csv")
    messy[800:].write_parquet(tmp_path / "b.parquet")
    files, out = [tmp_path / "a.csv", tmp_path / "b.parquet"], tmp_path / "o [1]" / "out"
    out.parent.mkdir()
    assert_same(plaudit.analyze(files, engine="spark", by="traveller", output=out), local)
    assert len(pl.read_csv((out / "complaints.csv").read_bytes())) == len(
        local.mentions.filter(label="negative")
    )


def test_score_keeps_the_columns_and_agrees(spark):
    texts = ["Lovely stay", None, "Rude staff"]
    frame = spark.createDataFrame([(text, "x", 1) for text in texts], ["text", "label", "a.b"])
    scored = pl.DataFrame(plaudit.spark.score(frame).toArrow())
    assert scored.columns[:4] == ["text", "label", "a.b", "plaudit_label"]
    assert scored["score"].equals(plaudit.score(texts)["score"])
    with pytest.raises(plaudit.InputError, match="no column"):
        plaudit.spark.score(frame, "body")


def test_words_and_train(spark, messy, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    messy.write_parquet("reviews.parquet")
    counted = json.loads(
        cli("words", "reviews.parquet", "--engine", "spark", "--top", "5", "--json")[1]
    )
    assert rounded(counted) == rounded(words("reviews.parquet", top=5))
    trained = json.loads(
        cli("train", "reviews.parquet", "--engine", "spark", "-o", "m", "--json")[1]
    )
    assert trained["test"]["accuracy"] > 0.9
    from pyspark.ml import PipelineModel

    assert "not" not in PipelineModel.load(str(tmp_path / "m/pipeline")).stages[1].getStopWords()


def test_missing_java_says_what_to_install(messy, tmp_path):
    messy.write_csv(tmp_path / "reviews.csv")
    command = [sys.executable, "-m", "plaudit", "analyze", "reviews.csv", "--engine", "spark"]
    bare = {k: v for k, v in os.environ.items() if k != "JAVA_HOME"} | {"PATH": ""}
    run = subprocess.run(command, env=bare, cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, "Java 17" in run.stderr) == (2, True)
