"""Step 5: distil the teacher's aspect labels into word cues, and ship the words' meanings.

Usage: python -m training.cues DATA WORK
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import torch
from torch.nn import functional

from training import corpora
from training.corpora import ASPECT_COLUMNS, ASPECTS
from training.distil import Rows, WordTable
from training.label import model_labelled
from training.shipping import ship
from training.word_vectors import vocabulary, word_vectors

EPOCHS, HUMAN_REPEATS = 8, 4
SOURCES = {"hotel": "hotels_tripadvisor", "restaurant": "yelp_restaurants"}
MEANING_WORDS, MEANING_SIZE = 12_000, 96


def examples(data: Path, work: Path) -> pl.DataFrame:
    """Texts with the chance of each aspect; null outside the text's own field."""
    taught = model_labelled(data, work).drop_nulls(ASPECT_COLUMNS)
    human = corpora.without_held_out(corpora.labelled(data).filter(split="train"), data)
    parts = []
    for field, source in SOURCES.items():
        columns = pl.col(f"{field}.{name}" for name in ASPECTS[field]).cast(pl.Float32)
        parts += [taught.filter(source=source).select("text", columns)]
        parts += [human.select("text", columns).drop_nulls()] * HUMAN_REPEATS
    return pl.concat(parts, how="diagonal")


def main(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    texts, vectors, count = examples(data, work), word_vectors(work), len(ASPECT_COLUMNS)
    rows, rng = Rows(texts["text"], vocabulary(work)), np.random.default_rng(0)
    targets = torch.tensor(texts.select(ASPECT_COLUMNS).to_numpy())
    # An aspect's logit is its strongest word's peak, plus a little from every word.
    table, scale = WordTable(vectors, 2 * count), torch.tensor([4.0] * count + [0.5] * count)
    bias = torch.full((count,), -3.0, requires_grad=True)
    groups = [{"params": [table.own]}, {"params": [bias, *table.shared.parameters()]}]
    optimizer = torch.optim.AdamW(groups, fused=True, eps=1e-6)
    steps = EPOCHS * sum(1 for _ in rows.batches(rng))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, [0.01, 0.004], steps)
    for _ in range(EPOCHS):
        for batch, ids in rows.batches(rng):
            words, known = table(ids) * scale, ~targets[batch].isnan()
            logits = words[..., :count].max(1)[0] + words[..., count:].sum(1) + bias
            loss = functional.binary_cross_entropy_with_logits(
                logits[known], targets[batch][known], reduction="sum"
            )
            optimizer.zero_grad()
            (loss / 512).backward()
            optimizer.step()
            schedule.step()
    cues = table.whole() * scale.numpy()
    cues[:, :count] += bias.detach().numpy()
    meaning = vectors[:MEANING_WORDS, :MEANING_SIZE]
    meaning = np.rint(meaning / np.abs(meaning).max(1, keepdims=True) * 127).astype(np.int8)
    ship("cues", names=np.array(ASPECT_COLUMNS), cues=cues.astype(np.float16), meaning=meaning)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
