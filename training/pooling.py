"""Step 4: learn from stars how a review's sentences add up. The sentence model stays as it is.

Usage: python -m training.pooling DATA WORK REVIEWS
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn
from torch.nn import functional

from plaudit.models.builtin import asset
from plaudit.models.network import Network
from plaudit.models.word_ids import WordIds
from plaudit.text.buffers import Texts
from plaudit.text.sentences import parse
from plaudit.text.tokens import WORD
from training import reviews
from training.corpora import bucket
from training.label import model_labelled
from training.shipping import ship

EPOCHS, BATCH_BYTES = 3, 120_000
# A star rating as a target over negative, neutral and positive.
TARGETS = [[1, 0, 0], [0.92, 0.08, 0], [0.12, 0.76, 0.12], [0, 0.08, 0.92], [0, 0, 1]]


def examples(data: Path, work: Path, count: int) -> pl.DataFrame:
    """Rated reviews, and runs of factual sentences, which no star rating would call neutral."""
    rated = reviews.rated(data).filter(
        ~pl.col("held_out"), pl.col("text").str.contains(r"(?i)\b(the|and|was|is|very)\b")
    )
    rated = rated.sample(fraction=1, shuffle=True, seed=0)
    # Five-star reviews are plentiful and teach the least.
    rated = rated.filter((pl.col("stars") < 5) | (bucket("row", 2) == 0)).head(count)
    facts = model_labelled(data, work).filter(pl.col("neutral") > 0.75)["text"]
    facts = facts.filter(facts.str.ends_with(".")).sample(count // 6, seed=0).to_frame()
    groups = np.cumsum(np.random.default_rng(0).random(len(facts)) < 0.4)
    runs = facts.group_by(pl.Series("row", groups), maintain_order=True).agg(
        pl.col("text").str.join(" "), stars=3, source=pl.lit("facts")
    )
    both = pl.concat([rated, runs], how="diagonal_relaxed").sample(fraction=1, shuffle=True, seed=1)
    side = (pl.col("stars") - 3).sign()
    balance = pl.len().over("source") / pl.len().over("source", side) / 3
    # Negative and positive count equally in each source; three stars count for less.
    weight = pl.when(side == 0).then(balance.clip(0, 2) * 0.6).otherwise(balance)
    return both.with_columns(weight=pl.when(source="facts").then(1.0).otherwise(weight))


class Batch:
    """Some reviews, as their sentences' hidden layers and their words."""

    def __init__(self, texts: Texts, word_ids: WordIds, network: Network) -> None:
        parsed = parse(texts)
        ids, offsets = word_ids(parsed), parsed.offsets
        hidden = network.run(ids, parsed.bounds[:-1], parsed.bounds[1:])
        self.hidden = torch.from_numpy(hidden).half()
        self.owner = torch.from_numpy(parsed.reviews)
        places = np.arange(len(hidden))
        ends = [places == offsets[parsed.reviews], places == offsets[parsed.reviews + 1] - 1]
        self.ends = torch.from_numpy(np.stack(ends, 1)).float()
        self.sentences = torch.from_numpy(np.diff(offsets)).float()
        self.ids = torch.from_numpy(ids)
        self.starts = torch.from_numpy(parsed.tokens.offsets[:-1]).int()
        words = np.append(0, np.cumsum(parsed.tokens.kinds == WORD))[parsed.tokens.offsets]
        self.words = torch.from_numpy(np.diff(words)).float()


class Pooling(nn.Module):
    """The pooling that `plaudit.models.builtin` runs."""

    def __init__(self, hidden: int, words: int) -> None:
        super().__init__()
        self.output = nn.Linear(hidden, 4)
        self.mixing = nn.Parameter(torch.tensor([0.3, 0.3, 0.5]))
        self.tone = nn.Parameter(torch.zeros(words, 3))

    def forward(self, batch: Batch) -> Tensor:
        outputs = self.output(batch.hidden.float())
        weight = (outputs[:, :1] + batch.ends @ self.mixing[:2, None]).exp()
        votes = torch.cat([weight, weight * outputs[:, 1:]], 1)
        sums = torch.zeros(len(batch.sentences), 4).index_add(0, batch.owner, votes)
        sureness = (1 + self.mixing[2] * batch.sentences.clamp(1).log()) / (sums[:, 0] + 1e-9)
        tone = functional.embedding_bag(batch.ids, self.tone, batch.starts, mode="sum")
        return sums[:, 1:] * sureness[:, None] + tone / (batch.words[:, None] + 20).sqrt()


def main(data: Path, work: Path, count: int) -> None:
    torch.manual_seed(0)
    weights = asset("sentences")
    size = len(weights["hidden_bias"])
    weights |= {"output_weight": np.eye(size), "output_bias": np.zeros(size)}
    word_ids, network = (
        WordIds(Texts.of(weights["words"], weights["word_offsets"])),
        Network(weights),
    )
    rows = examples(data, work, count)
    chunks = Texts.from_series(rows["text"]).chunks(BATCH_BYTES)
    batches = [Batch(chunk, word_ids, network) for chunk in chunks]
    sizes = [len(batch.sentences) for batch in batches]
    targets = torch.tensor(TARGETS)[rows["stars"].cast(int).to_numpy() - 1].split(sizes)
    counts = torch.tensor(rows["weight"].to_numpy()).float().split(sizes)

    pooling = Pooling(size, word_ids.rows)
    groups = [
        {"params": [pooling.tone], "weight_decay": 0.05, "eps": 1e-4},
        {"params": [pooling.mixing, *pooling.output.parameters()], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, [0.03, 0.01], EPOCHS * len(batches))
    for epoch in range(EPOCHS):
        losses = []
        for i in np.random.default_rng(epoch).permutation(len(batches)):
            each = functional.cross_entropy(pooling(batches[i]), targets[i], reduction="none")
            loss = (each * counts[i] * (batches[i].sentences > 1)).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch}: loss {np.mean(losses):.4f}", flush=True)
    state = {name.replace(".", "_"): value.numpy() for name, value in pooling.state_dict().items()}
    ship("pooling", **state | {"tone": state["tone"].astype(np.float16)})


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
