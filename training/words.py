"""Step 0: count the corpora's words, for the vocabulary and the list of adjectives.

Usage: python -m training.words DATA WORK
"""

import sys
from pathlib import Path

import polars as pl

from plaudit.text.buffers import Texts
from plaudit.text.tokens import tokenize
from training import corpora, reviews
from training.shipping import ASSETS

_DEGREES = ["very", "too", "extremely", "fairly", "incredibly", "somewhat", "pretty", "quite"]
_COPULAS = ["was", "were", "is", "are", "absolutely"]
_DETERMINERS = ["the", "a", "an", "our", "my", "their"]


def count_words(texts: pl.Series) -> pl.DataFrame:
    """Count each word, and how often it stands where an adjective or a noun would."""
    before, after = pl.col("word").shift(1), pl.col("word").shift(-1)
    closes = after.is_in([".", ",", "!", "and", "but", "!!"])
    parts = [
        tokenize(chunk)
        .spellings.to_series("word")
        .to_frame()
        .with_columns(
            count=1,
            graded=before.is_in(_DEGREES),
            stated=before.is_in(_COPULAS) & closes,
            named=before.is_in(_DETERMINERS) & (closes | after.is_in(_COPULAS)),
        )
        .group_by("word")
        .sum()
        for chunk in Texts.from_series(texts).chunks(1 << 23)
    ]
    return pl.concat(parts).group_by("word").sum().sort("count", "word", descending=True)


def main(data: Path, work: Path) -> None:
    rated = reviews.rated(data).filter(~pl.col("held_out"), pl.col("text").str.contains(" the "))
    labelled = corpora.labelled(data).filter(split="train")
    counts = count_words(pl.concat([rated["text"], labelled["text"]]))
    counts.write_parquet(work / "words.parquet")
    describing = pl.col("graded") + pl.col("stated")
    adjectives = counts.filter(
        pl.col("word").str.contains("^[a-z]{2,}$"),
        describing >= 4,
        describing > 0.025 * pl.col("count"),
        describing > 1.5 * pl.col("named"),
    )
    (ASSETS / "adjectives.txt").write_text("\n".join(sorted(adjectives["word"])) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
