"""The built-in model, aspects and languages on held-out data.

python -m benchmarks.accuracy DATA [PART...]
"""

import json
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

import plaudit
from benchmarks import peers
from benchmarks.measuring import run_parts, table
from plaudit.models.labels import LABELS
from training import corpora
from training.reviews import rated

MERGED = {"hotel": {"checkin": "service", "breakfast": "food"}, "restaurant": {}}


def _cases(data: Path) -> list[dict]:
    return [json.loads(line) for line in (data.parent / "cases.jsonl").read_text().splitlines()]


def _sentence_row(data: Path, name: str, predict: object) -> list[object]:
    def said(rows: pl.DataFrame) -> peers.Verdicts:
        return predict(rows["text"].to_list())

    tackstrom = pl.read_parquet(data / "tackstrom_sentences.parquet")
    dynasent = pl.read_parquet(data / "dynasent.parquet").filter(round=1, split="test")
    semeval = pl.read_parquet(data / "semeval_aspects.parquet").filter(split="test")
    semeval = semeval.filter(pl.col("label").is_in(["negative", "positive"]))
    cases = [c for c in _cases(data) if isinstance(c["expect"], str) and c["expect"] != "no_crash"]
    passed = sum(
        label != case["expect"][4:]
        if case["expect"].startswith("not_")
        else label == case["expect"]
        for case, label in zip(cases, predict([case["input"] for case in cases])[0], strict=True)
    )
    return [
        name,
        (said(tackstrom)[0] == tackstrom["label"].to_numpy()).mean(),
        f1_score(dynasent["label"], said(dynasent)[0], average="macro"),
        ((said(semeval)[1] > 0) == (semeval["label"] == "positive").to_numpy()).mean(),
        f"{passed} of {len(cases)}",
    ]


_SENTENCES = ["", "Täckström accuracy", "DynaSent 1 macro-F1", "SemEval sign accuracy", "Cases"]


def sentences(data: Path) -> None:
    table("Sentences", _SENTENCES, [_sentence_row(data, "plaudit", peers.ours)])
    splits = [case for case in _cases(data) if isinstance(case["expect"], dict)]
    right = sum(len(plaudit.split([c["input"]])) == c["expect"]["sentences"] for c in splits)
    odd = [c["input"] * c.get("repeat", 1) for c in _cases(data) if c["expect"] == "no_crash"]
    print(f"\nSplit cases: {right} of {len(splits)}. No-crash cases: {len(plaudit.score(odd))}.")
    dynasent = pl.read_parquet(data / "dynasent.parquet").filter(round=1, split="test")
    scored = plaudit.score(dynasent["text"]).with_columns(gold=dynasent["label"]).drop_nulls()
    sure = pl.max_horizontal(f"p_{label}" for label in LABELS)
    bins = scored.group_by((sure * 10).floor()).agg(
        gap=(sure - (pl.col("label") == pl.col("gold"))).sum()
    )
    print(f"Expected calibration error on DynaSent 1: {bins['gap'].abs().sum() / len(scored):.3f}")


def other_tools(data: Path) -> None:
    tools = {"VADER": peers.vader, "TextBlob": peers.textblob, "fastText": peers.fasttext(data)}
    tools["nlptown BERT"] = peers.transformer
    table(
        "Sentences, other tools", _SENTENCES, (_sentence_row(data, *tool) for tool in tools.items())
    )


def _baseline(**options: object) -> object:
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, **options)
    return make_pipeline(vectorizer, LogisticRegression(class_weight="balanced", max_iter=500))


def reviews(data: Path) -> None:
    def row(source: str) -> list[object]:
        rows = rated(data).filter(pl.col("stars") != 3, source=source)
        rows = rows.hstack(plaudit.score(rows["text"])).filter(language="en")
        train, test = rows.filter(held_out=False), rows.filter(held_out=True)
        guesses = [test["score"] > 0]
        for longest in 1, 2:
            model = _baseline(ngram_range=(1, longest)).fit(train["text"], train["stars"] > 3)
            guesses.append(model.predict(test["text"]))
        return [
            source,
            len(test),
            *(balanced_accuracy_score(test["stars"] > 3, g) for g in guesses),
        ]

    header = ["Held-out places", "Reviews", "plaudit", "TF-IDF logistic", "With bigrams"]
    table("Whole reviews", header, map(row, ["hotels_tripadvisor", "yelp_restaurants"]))


def aspect_row(data: Path, field: str, split: str) -> list[object]:
    """Micro-F1 of (sentence, aspect) pairs, and the polarity of those rightly found."""
    if field == "hotel":
        rows = pl.read_parquet(data / "oats_sentences.parquet").filter(
            domain="hotels", review_split=split
        )
    else:
        rows = corpora.semeval(data).filter(
            dataset="semeval2016", domain="restaurants", split=split
        )
    opinions = (
        rows.with_row_index("review").explode("opinions").drop_nulls("opinions").unnest("opinions")
    )
    sign = pl.col("polarity").replace_strict({"negative": -1, "positive": 1}, default=0)
    gold = opinions.group_by(
        pl.col("review").cast(int), aspect=corpora.aspect_of(pl.col("category"), field)
    )
    gold = gold.agg(sign=pl.when(sign.n_unique() == 1).then(sign.first())).drop_nulls("aspect")
    given = rows.select("text").with_columns(review_id=pl.format("r{}x", pl.int_range(pl.len())))
    mentions = plaudit.analyze(given, aspects=field).mentions
    found = mentions.group_by("review", pl.col("aspect").replace(MERGED[field])).agg(
        pl.col("score").sum()
    )
    found = found.filter(pl.col("aspect").is_in(corpora.ASPECTS[field]))
    right = found.join(gold, ["review", "aspect"])
    signed = right.filter(pl.col("sign") != 0)
    polarity = ((signed["score"] > 0) == (signed["sign"] > 0)).mean()
    precision, recall = len(right) / len(found), len(right) / len(gold)
    return [field, precision, recall, 2 * len(right) / (len(found) + len(gold)), polarity]


def aspects(data: Path) -> None:
    header = ["Set", "Precision", "Recall", "Micro-F1", "Polarity"]
    table("Aspects", header, (aspect_row(data, field, "test") for field in MERGED))


def languages(data: Path) -> None:
    def share(rows: pl.DataFrame, wanted: pl.Expr) -> list[object]:
        spoken = rows.with_columns(said=plaudit.score(rows["text"])["language"]).drop_nulls("said")
        return [len(spoken), spoken.select(wanted.mean()).item()]

    text, english = pl.col("text"), pl.col("said") == "en"
    long = (text.str.count_matches(r"\S+") >= 10) | (
        text.str.count_matches(r"[\p{Han}\p{Hiragana}]") >= 20
    )
    others = pl.read_parquet(data / "multilingual_reviews.parquet")
    mixed = pl.read_parquet(data / "dravidian_codemixed.parquet").filter(long, split="test")
    hotels = pl.read_parquet(data / "hotels_tripadvisor.parquet")
    # The hotels have no language column, so the library's verdict on every long text stands in.
    import py3langid

    hotels = hotels.filter(long, text.str.len_chars() < 400)
    hotels = hotels.filter(pl.Series([py3langid.classify(t)[0] != "en" for t in hotels["text"]]))
    sources = ["amazon_reviews", "yelp_restaurants", "service_reviews"]
    rows = [[f"{s}: scored", *share(rated(data).filter(source=s), english)] for s in sources]
    rows += [
        ["multilingual_reviews: not English", *share(others.filter(long), ~english)],
        [
            "multilingual_reviews: named rightly",
            *share(others.filter(long), pl.col("said") == pl.col("language")),
        ],
        ["hotels that py3langid calls foreign: not English", *share(hotels, ~english)],
        ["dravidian_codemixed: not English", *share(mixed.drop_nulls("label"), ~english)],
    ]
    table("Language detection", ["", "Reviews", "Share"], rows)


def other_languages(data: Path) -> None:
    everything = pl.read_parquet(data / "multilingual_reviews.parquet")
    mixed = pl.read_parquet(data / "dravidian_codemixed.parquet").filter(
        language="malayalam", split="train"
    )
    stars = pl.col("label").replace_strict({"negative": 1, "positive": 5}, default=3)

    def row(name: str, rows: pl.DataFrame) -> list[object]:
        rows = rows.filter(pl.col("rating") != 3)
        scores = plaudit.analyze(rows.select("text", "rating"), scale="1-5").reviews["score"]
        rows, scores = rows.filter(scores.is_not_null()), scores.drop_nulls()
        if len(rows) < 100:
            return [name, len(rows), "too few", ""]
        options = {"analyzer": "char", "ngram_range": (1, 2)} if name in ("ja", "zh") else {}
        happy, folds = (
            (rows["rating"] > 3).to_numpy(),
            StratifiedKFold(5, shuffle=True, random_state=0),
        )
        peer = cross_val_predict(
            _baseline(**options), np.array(rows["text"].to_list(), object), happy, cv=folds
        )
        return [name, len(rows), *(balanced_accuracy_score(happy, g) for g in (scores > 0, peer))]

    parts = {
        name: rows for (name,), rows in sorted(everything.group_by("language"), key=lambda p: p[0])
    }
    parts["code-mixed Malayalam"] = mixed.with_columns(rating=stars)
    header = ["Language", "Reviews", "plaudit", "TF-IDF logistic"]
    table(
        "Other languages, held-out balanced accuracy",
        header,
        (row(*part) for part in parts.items()),
    )


if __name__ == "__main__":
    run_parts(sentences, other_tools, reviews, aspects, languages, other_languages)
