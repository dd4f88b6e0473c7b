"""Step 2: the teacher labels the sentences and clauses that the student is least sure of.

Usage: python -m training.label DATA WORK COUNT

Labels are saved in shards, so an interrupted run loses little and a later one adds to them.
The student that does the choosing is the model now in the package.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from plaudit.models.builtin import builtin
from plaudit.text.buffers import Texts
from plaudit.text.clauses import clauses_of
from plaudit.text.sentences import parse
from training import corpora, reviews, variations
from training.corpora import ASPECT_COLUMNS, LABELS, SKELETON
from training.teacher import MAX_PIECES, length_batches

SHARD = 20_000
SHARES = {
    "amazon_reviews": 0.33,
    "yelp_restaurants": 0.27,
    "hotels_tripadvisor": 0.21,
    "service_reviews": 0.11,
    "imdb": 0.08,
}


def model_labelled(data: Path, work: Path) -> pl.DataFrame:
    """All of the teachers' labels, less those from held-out places and evaluation sets."""
    held_out = reviews.rated(data).filter("held_out")
    given = (
        pl.read_parquet(data / "model_labelled.parquet")
        .join(held_out, on=["source", "row"], how="anti")
        .select("source", "text", pl.col("negative", "positive") / 100)
        .with_columns(neutral=(1 - pl.col("negative") - pl.col("positive")).clip(0))
    )
    shards = map(pl.read_parquet, sorted(work.glob("labels-*.parquet")))
    return corpora.without_held_out(pl.concat([given, *shards], how="diagonal_relaxed"), data)


def candidates(texts: pl.Series) -> pl.DataFrame:
    """The reviews' sentences and clauses, each with the student's doubt about it."""
    model, parts = builtin(), []
    for chunk in Texts.from_series(texts).chunks():
        parsed = parse(chunk)
        ids = model.word_ids(parsed)
        for bounds, weight in (parsed.bounds, 1.0), (clauses_of(parsed).bounds, 0.3):
            firsts, stops = bounds[:-1], bounds[1:]
            english = np.add.reduceat(ids < 8000, firsts) > 0.7 * (stops - firsts)
            fit = english & (stops - firsts <= 30)
            firsts, stops = firsts[fit], stops[fit]
            doubt = 1.04 - model.probabilities(ids, firsts, stops).max(axis=1)
            # Short spans cost the teacher less.
            chance = weight * doubt**1.5 / np.sqrt(stops - firsts + 4)
            text = parsed.tokens.quote(firsts, stops).to_series()
            parts.append(pl.DataFrame({"text": text, "chance": chance}))
    return pl.concat(parts).unique("text", keep="first", maintain_order=True)


def choose(data: Path, work: Path, count: int) -> pl.DataFrame:
    """Draw unlabelled texts, doubtful ones first, and negations of some."""
    done = model_labelled(data, work).select(SKELETON)["text"].implode()
    rng, chosen = np.random.default_rng(0), []
    for source, share in SHARES.items():
        pool = candidates(reviews.rated(data).filter(source=source, held_out=False)["text"])
        pool = corpora.without_held_out(pool.filter(~SKELETON.is_in(done)), data)
        order = np.argsort(rng.exponential(size=len(pool)) / pool["chance"].to_numpy())
        wanted = int(count * share)
        texts = pool["text"].gather(order[: int(wanted * 0.92)]).to_list()
        short = pool.filter(pl.col("text").str.len_chars() < 70)["text"]
        flips = variations.flipped(short.sample(min(wanted // 4, len(short)), seed=0).to_list())
        texts += flips[: int(wanted * 0.08)]
        chosen.append(pl.DataFrame({"source": source, "text": texts}))
    return pl.concat(chosen).sample(fraction=1, shuffle=True, seed=0)


@torch.inference_mode()
def encode(name: str | Path, texts: list[str], *, classify: bool) -> np.ndarray:
    """A transformer's logits for each text, or else the mean of its last hidden states."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    kind = AutoModelForSequenceClassification if classify else AutoModel
    model = kind.from_pretrained(name, dtype=torch.bfloat16).eval()
    pieces = tokenizer(texts, truncation=True, max_length=MAX_PIECES).input_ids
    batches, outputs = list(length_batches([len(p) for p in pieces], 96)), []
    for batch in batches:
        inputs = tokenizer.pad({"input_ids": [pieces[i] for i in batch]}, return_tensors="pt")
        output = model(**inputs)[0].float()
        if not classify:
            mask = inputs.attention_mask[..., None]
            output = (output * mask).sum(1) / mask.sum(1)
        outputs.append(output)
    return torch.cat(outputs).numpy()[np.argsort(np.concatenate(batches))]


def teach(work: Path, texts: list[str]) -> pl.DataFrame:
    """The teacher's probability of each label and each aspect."""
    logits = torch.tensor(encode(work / "teacher", texts, classify=True))
    chances = torch.cat([logits[:, :3].softmax(1), logits[:, 3:].sigmoid()], 1)
    return pl.DataFrame(chances.numpy(), [*LABELS, *ASPECT_COLUMNS])


def main(data: Path, work: Path, count: int) -> None:
    for shard in choose(data, work, count).iter_slices(SHARD):
        path = work / f"labels-{len(list(work.glob('labels-*.parquet'))):03}.parquet"
        shard.hstack(teach(work, shard["text"].to_list())).write_parquet(path)
        print("wrote", path.name, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
