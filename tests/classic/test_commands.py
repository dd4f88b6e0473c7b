import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

import plaudit
from plaudit.pipeline.evaluation import evaluate
from plaudit.pipeline.examples import read_examples
from plaudit.pipeline.methods import METHODS
from plaudit.pipeline.metrics import measure
from plaudit.pipeline.training import splits, train
from plaudit.report.evaluation import evaluation_page

ON_LABELS = [name for name, method in METHODS.items() if not method.on_stars]


@pytest.mark.parametrize("method", ON_LABELS)
def test_a_trained_model_scores_texts(method, run, reviews_csv, tmp_path):
    summary = run("train", reviews_csv, "--method", method, "-o", tmp_path / "m", "--json")
    assert summary["left_out"] == 30
    assert summary["test"]["accuracy"] > 0.75
    scores = plaudit.score(["It was excellent.", "It was terrible."], model=tmp_path / "m")["score"]
    assert scores[0] > scores[1]


@pytest.mark.parametrize(
    ("options", "classes"),
    [([], 2), (["--neutral"], 3), (["--label", "verdict"], 3), (["--label", "rating"], 2)],
)
def test_labels_come_from_stars_or_a_column(options, classes, run, reviews_csv, tmp_path):
    printed = run("train", reviews_csv, "--method", "lexicon", "-o", tmp_path / "m", *options)
    assert "Test accuracy" in printed
    assert len(plaudit.load(tmp_path / "m").classes_) == classes


@pytest.mark.parametrize("labels", [("neg", "pos"), (0, 1), (False, True)])
def test_a_label_column_is_found_where_there_are_no_stars(labels, polar):
    frame = pl.DataFrame(
        {"text": polar[0], "label": [labels[y == "positive"] for y in polar[1].tolist()]}
    )
    assert (read_examples(frame)["sentiment"].to_numpy() == 2 * (polar[1] == "positive")).all()


def test_of_rows_with_one_id_the_first_counts():
    texts = [f"We stayed in room {n}" for n in range(11)]
    frame = pl.DataFrame({"review_id": list("abcdefghija"), "text": texts, "rating": 5})
    assert read_examples(frame)["text"].to_list() == texts[:-1]


def test_the_split_is_stratified_and_ignores_the_order_of_rows(reviews):
    [split], [again] = (
        splits(read_examples(f, neutral=True), None, 0) for f in (reviews, reviews[::-1])
    )
    whole = np.bincount(pl.concat(split)["sentiment"])
    for part, share in zip(split, (0.8, 0.1, 0.1), strict=True):
        np.testing.assert_allclose(np.bincount(part["sentiment"]), share * whole, atol=2)
    assert set(split.test["text"]) == set(again.test["text"])


def test_copies_stay_on_one_side_and_each_review_is_tested_once(reviews):
    shouted = reviews.with_columns(
        pl.col("text").str.to_uppercase() + " !", rating=pl.lit(5, pl.Int64)
    )
    examples = read_examples(pl.concat([reviews, shouted[::2]]), neutral=True)
    folds = splits(examples, 3, seed=1)
    assert sorted(pl.concat(fold.test for fold in folds)["text"]) == sorted(examples["text"])
    for fold in folds:
        rooms = [set(part["text"].str.extract(r"(\d+)")) for part in fold]
        assert sum(map(len, rooms)) == len(set.union(*rooms)) == reviews.height


def test_figures_equal_scikit_learns():
    rng = np.random.default_rng(0)
    truth, stars, chances = rng.integers(3, size=100), rng.integers(1, 6, 100), rng.random((100, 3))
    found = measure(pl.DataFrame({"sentiment": truth, "stars": stars}), chances, np.arange(3))
    expected = np.transpose(precision_recall_fscore_support(truth, chances.argmax(axis=1)))
    np.testing.assert_allclose([list(c.values()) for c in found["classes"].values()], expected)
    assert found["confusion"] == confusion_matrix(truth, chances.argmax(axis=1)).tolist()
    assert found["spearman"] == pytest.approx(spearmanr(stars, chances @ [-1, 0, 1])[0])
    assert found["accuracy_high"] - found["accuracy_low"] == pytest.approx(0.18, abs=0.02)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (pl.col("rating") == 5, [], "two classes"),
        (pl.int_range(pl.len()) < 12, [], "Too few"),
        (True, ["--label", "text"], "Unknown labels"),
        (True, ["--label", "mood"], "mood"),
        (True, ["--method", "forest"], "Unknown method"),
        (True, ["--rating", "none"], "no ratings"),
    ],
)
def test_bad_input_gets_one_message(rows, options, message, run, reviews, tmp_path):
    reviews.filter(rows).drop("subject").write_csv(tmp_path / "in.csv")
    assert message in run("train", tmp_path / "in.csv", "-o", tmp_path / "m", *options, status=2)
    assert not (tmp_path / "m").exists()


def test_the_input_is_never_overwritten(run, reviews_csv):
    assert "not a plaudit model" in run("train", reviews_csv, "-o", reviews_csv, status=2)
    assert ".html file" in run("evaluate", reviews_csv, "--html", reviews_csv, status=2)


def test_evaluate_compares_every_method_and_agrees_with_train(run, reviews_csv, tmp_path):
    summary = train(reviews_csv, "nbsvm", output=tmp_path / "m").summary
    page = tmp_path / "page.html"
    found = run("evaluate", reviews_csv, "--model", tmp_path / "m", "--html", page, "--json")
    results = {row["method"]: row for row in found["methods"]}
    assert set(results) == {*ON_LABELS, "saved", "built-in", "majority"}
    assert (
        results["nbsvm"]["confusion"]
        == results["saved"]["confusion"]
        == summary["test"]["confusion"]
    )
    assert results["majority"]["accuracy"] < 0.7 < 0.95 < results["logistic"]["accuracy"]
    assert results["majority"]["spearman"] is None
    assert set(results["lexicon"]["hard_kinds"]) == {"negation", "contrast", "sarcasm"}
    assert page.read_text("utf-8").count("<polyline") == 1


def test_evaluate_prints_a_table_after_cross_validating(run, reviews_csv):
    printed = run("evaluate", reviews_csv, "--method", "naive-bayes", "--folds", 2, "--details")
    assert all(
        part in printed for part in ("2 folds", "majority", "Most negative: ", "said positive")
    )


def test_a_mistake_is_quoted_as_text_without_contact_details(reviews):
    text = "Excellent, wonderful <script>alert(1)</script> me@example.com"
    planted = pl.DataFrame({"text": [text], "rating": [1]})
    found = evaluate(pl.concat([reviews.select("text", "rating"), planted]), ["lexicon"], folds=2)
    page = evaluation_page(found)
    assert "&lt;script&gt;alert(1)" in page
    assert not any(part in page for part in ("<script", "me@example.com", "://"))


def test_words_describes_both_groups(run, reviews, reviews_csv):
    found = run("words", reviews_csv, "--top", 3, "--json")
    held = [set(terms) for terms in plaudit.text.Vectorizer().tokenize(reviews["text"])]
    assert found["vocabulary"] == len(set.union(*held))
    assert found["sparsity"] == pytest.approx(1 - sum(map(len, held)) / 300 / found["vocabulary"])
    assert [row["phrase"] for row in found["bigrams"]] == ["not bad", "not good"]
    happy, unhappy = run("words", reviews_csv, "--top", 3).split("Unhappy customers")
    assert "excellent" in happy
    assert "terrible" in unhappy


def test_topics_carry_ratings_and_sentiment(run, reviews_csv):
    rows = run("topics", reviews_csv, "--topics", 3, "--json")["topics"]
    for figure in "mean_rating", "sentiment":
        assert "shower" in min(rows, key=lambda row: row[figure])["words"]
    assert "3 topics in 300 reviews" in run("topics", reviews_csv, "--method", "lda", "-k", 3)
