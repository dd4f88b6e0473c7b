"""Step 1: fine-tune the teacher on human-labelled sentiment and aspects.

Usage: python -m training.teacher DATA WORK
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from training import corpora
from training.corpora import ASPECT_COLUMNS, LABELS

BASE = "FacebookAI/roberta-base"
MAX_PIECES = 64
FROZEN_LAYERS = 3
# Rows drawn from each corpus; more than it holds means that rows are repeated.
DRAWS = {
    "oats_hotels": 12_000,
    "oats_other": 7_000,
    "semeval_restaurants": 6_000,
    "semeval_other": 4_000,
    "dynasent1": 8_500,
    "dynasent2": 1_700,
    "hu_liu": 3_000,
    "sst5": 6_000,
    "cebab": 2_500,
    "pros_cons": 3_000,
    "tweeteval_sentiment": 4_000,
}


def length_batches(lengths: Sequence[int], size: int, seed: int = 0) -> Iterator[NDArray[np.intp]]:
    """Yield row numbers in shuffled batches of like length, so that little is padding."""
    rng = np.random.default_rng(seed)
    order = np.lexsort((rng.random(len(lengths)), lengths))
    for start in rng.permutation(np.arange(0, len(order), size)):
        yield order[start : start + size]


def training_rows(data: Path) -> pl.DataFrame:
    """Draw each corpus's share, thinning the positives that most corpora are full of."""
    rows = corpora.without_held_out(corpora.labelled(data).filter(split="train"), data)
    rng = np.random.default_rng(0)
    drawn = []
    for corpus, count in DRAWS.items():
        part = rows.filter(corpus=corpus)
        share = part.select(pl.len().over("label") / pl.len()).to_series().to_numpy()
        weight = np.maximum(share, 0.2) ** -0.6
        # Systematic sampling repeats a row only once the corpus is used up.
        marks = (np.arange(count) + rng.random()) / count
        drawn.append(part[np.searchsorted(np.cumsum(weight) / weight.sum(), marks)])
    return corpora.with_targets(pl.concat(drawn)).with_columns(corpora.detokenise(pl.col("text")))


def main(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    rows = training_rows(data)
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    model = AutoModelForSequenceClassification.from_pretrained(
        BASE, num_labels=len(LABELS) + len(ASPECT_COLUMNS), attention_probs_dropout_prob=0.0
    )
    model.roberta.embeddings.requires_grad_(False)
    model.roberta.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    pieces = tokenizer(rows["text"].to_list(), truncation=True, max_length=MAX_PIECES).input_ids
    sentiment = torch.tensor(rows.select(LABELS).to_numpy(), dtype=torch.float32)
    aspects = torch.tensor(rows.select(ASPECT_COLUMNS).cast(pl.Float32).to_numpy())

    batches = list(length_batches([len(p) for p in pieces], 48))
    groups = [model.roberta.encoder.layer[FROZEN_LAYERS:], model.classifier]
    optimizer = torch.optim.AdamW([{"params": g.parameters()} for g in groups], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [5e-5, 5e-4], len(batches), pct_start=0.06, anneal_strategy="linear"
    )
    model.train()
    for step, batch in enumerate(batches):
        inputs = tokenizer.pad({"input_ids": [pieces[i] for i in batch]}, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            logits = model(**inputs).logits.float()
        known = ~aspects[batch].isnan()
        loss = functional.cross_entropy(logits[:, :3], sentiment[batch])
        loss += functional.binary_cross_entropy_with_logits(
            logits[:, 3:][known], aspects[batch][known], reduction="sum"
        ) / len(batch)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        if step % 25 == 0:
            print(f"step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)
    model.save_pretrained(work / "teacher")
    tokenizer.save_pretrained(work / "teacher")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
