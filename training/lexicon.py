"""Learn the bundled word list from model-labelled sentences.

    python -m training.lexicon DATA

A word is an opinion word when it moves a sentence's score by itself (a ridge regression on all
words), the sentences that hold it lean the same way, and that is so in several kinds of review.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import Ridge

from plaudit.models.opinion_words import BUNDLED
from plaudit.text import Vectorizer
from plaudit.text.wordlists import CONTRASTS, NEGATORS, STOP_WORDS, words

FEWEST_SENTENCES = 12
# For praise and for blame. Review sentences lean positive, so praise moves them less.
LEAST_WEIGHT = (0.14, 0.2)
LEAST_LEAN = (0.48, 0.33)
# These pass the tests by the company they keep, but state no opinion (a model-labelled list).
BYSTANDERS = words(
    "apologies aromas array authorization blank bot breaker bursting cancel canceled canceling "
    "cancelled captures changer charged charges charging classmates closed closeness colossal "
    "combines consuming crawling cushioned definatley definetly delete deleted delivers "
    "descriptive desired earthy elsewhere empty equipped escapism existant existent fees "
    "fingerprints fits flushed flushing fullest gaps harder hardest highly hoops implied "
    "intermittently justification kidding knack lattes locked logs mis murdered nerves nickel "
    "notch oblivion overly overtime pasted porn provoking queue quit recycled rehearsed removed "
    "require requires restart restarted restroom rosario sensual severely sided skip steer stocked "
    "straw suprisingly uniquely unless utmost voicemail void waay waited wiped withdrawn zero"
)
CREDIT = """\
# Opinion words: 1 for praise, -1 for blame. Rebuilt by training/lexicon.py.
# Learnt from model-labelled review sentences; no person labelled these words.
"""


def learn(sentences: pl.DataFrame) -> pl.DataFrame:
    """The opinion words of sentences with `text`, `source`, `negative` and `positive` (%)."""
    score = (sentences["positive"].cast(float) - sentences["negative"]).to_numpy() / 100
    vectorizer = Vectorizer(weighting="binary", min_df=FEWEST_SENTENCES, negation=True)
    held = vectorizer.fit_transform(sentences["text"])
    weight = Ridge(alpha=8, tol=1e-3).fit(held, score).coef_
    sign = np.sign(weight).astype(int)
    lean = sign * (score @ held) / held.getnnz(axis=0)
    sources = sentences["source"].to_dummies().to_numpy()
    agreeing = (sign * ((sources.T * score) @ held) > 0.5).sum(axis=0)
    spelt = pl.Series(vectorizer.get_feature_names_out().tolist())
    chosen = (np.abs(weight) >= np.where(sign > 0, *LEAST_WEIGHT)) & (agreeing >= 3)
    chosen &= lean >= np.where(sign > 0, *LEAST_LEAN)
    others = STOP_WORDS | NEGATORS | CONTRASTS | BYSTANDERS
    wordlike = spelt.str.contains("^[a-z]{3,}$") & ~spelt.is_in(others)
    return pl.DataFrame({"word": spelt, "weight": sign}).filter(wordlike, chosen)


def main() -> None:
    """Rebuild the list."""
    parser = argparse.ArgumentParser(description="Learn the bundled word list.")
    parser.add_argument("data", type=Path, help="the folder that holds model_labelled.parquet")
    found = learn(pl.read_parquet(parser.parse_args().data / "model_labelled.parquet"))
    BUNDLED.write_text(CREDIT + found.write_csv(separator="\t"), "utf-8")
    print(f"{found.height} words, {(found['weight'] > 0).sum()} of them positive")


if __name__ == "__main__":
    main()
