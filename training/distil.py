"""Step 3: the student learns the teachers' labels, and is calibrated and shipped.

Usage: python -m training.distil DATA WORK EPOCHS

A student left in WORK by an earlier run is trained further, at a gentler rate.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import torch
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn import functional

from plaudit.models.simd import WIDTH
from plaudit.models.word_ids import ENDING_ROWS, WordIds
from plaudit.text.buffers import Texts, offsets_of
from plaudit.text.sentences import parse
from training import corpora, variations
from training.corpora import LABELS
from training.label import model_labelled
from training.shipping import ship
from training.word_vectors import vocabulary, word_vectors

EMBEDDING, HIDDEN, BATCH, LONGEST = 64, 64, 512, 64
# How often an epoch shows each human-labelled corpus.
REPEATS = {"pros_cons": 0.6, "tweeteval_sentiment": 0.4, "cebab": 1, "sst5": 1.5}
OTHER_REPEATS = 2.5
# Review sentences with all three labels.
CALIBRATION = ["dynasent1", "oats_hotels", "oats_other", "semeval_restaurants", "semeval_other"]


class Rows:
    """Texts as word ids, dealt out in batches of equal length."""

    def __init__(self, texts: pl.Series, word_ids: WordIds) -> None:
        batches = map(parse, Texts.from_series(texts).chunks())
        ids, lengths = zip(
            *((word_ids(p), np.diff(p.tokens.offsets)) for p in batches), strict=True
        )
        self.ids, self.offsets = np.concatenate(ids), offsets_of(np.concatenate(lengths))
        self.lengths = np.minimum(np.diff(self.offsets), LONGEST)

    def batches(self, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, Tensor]]:
        """Yield row numbers and their ids, in random order."""
        groups = []
        for length in np.unique(self.lengths[self.lengths > 0]):
            rows = rng.permutation(np.flatnonzero(self.lengths == length))
            groups += np.array_split(rows, -(-len(rows) // BATCH))
        for rows in (groups[i] for i in rng.permutation(len(groups))):
            places = self.offsets[rows, None] + np.arange(self.lengths[rows[0]])
            yield rows, torch.from_numpy(self.ids[places]).long()


class WordTable(nn.Module):
    """A row for each word: a function of its pretrained vector, plus a part of its own."""

    def __init__(self, vectors: np.ndarray, size: int) -> None:
        super().__init__()
        self.vectors = torch.from_numpy(vectors)
        self.shared = nn.Sequential(
            nn.Linear(vectors.shape[1], 128), nn.GELU(), nn.Linear(128, size)
        )
        self.own = nn.Parameter(torch.zeros(len(vectors), size))

    def forward(self, ids: Tensor) -> Tensor:
        distinct, places = ids.unique(return_inverse=True)
        rows = self.shared(self.vectors[distinct]) + functional.embedding(distinct, self.own)
        return functional.embedding(places, rows)

    def whole(self) -> np.ndarray:
        """The table itself."""
        return self(torch.arange(len(self.own))).detach().numpy()


class Student(nn.Module):
    """The network that `plaudit.models.network` runs."""

    def __init__(self, vectors: np.ndarray) -> None:
        super().__init__()
        self.words = WordTable(vectors, EMBEDDING)
        self.gru = nn.GRU(EMBEDDING, WIDTH, bidirectional=True)
        self.hidden = nn.Linear(4 * WIDTH, HIDDEN)
        self.output = nn.Linear(HIDDEN, len(LABELS))

    def forward(self, ids: Tensor) -> Tensor:
        words = self.words(ids.T)
        if self.training:  # one mask a sentence is as good as one a token, and far cheaper
            words = words * functional.dropout(torch.ones(words.shape[1:]), 0.1)
        states = self.gru(words)[0]
        return self.output(self.hidden(torch.cat([states.max(0)[0], states.mean(0)], 1)).relu())

    def weights(self) -> dict[str, np.ndarray]:
        """The arrays that the package ships."""
        state = {name: value.numpy() for name, value in self.state_dict().items()}
        table = self.words.whole()
        scale = np.abs(table).max(1) / 127
        arrays = {"embedding": np.rint(table / scale[:, None]).astype(np.int8)}
        for part in ("weight", "bias"):
            for ours, theirs in ("input", "ih"), ("state", "hh"):
                ways = [state[f"gru.{part}_{theirs}_l0{way}"] for way in ("", "_reverse")]
                arrays[f"{ours}_{part}"] = np.stack(ways)
            arrays |= {f"{name}_{part}": state[f"{name}.{part}"] for name in ("hidden", "output")}
        return arrays | {"embedding_scale": scale}


def training_rows(data: Path, work: Path) -> pl.DataFrame:
    """Model-labelled, generated and human-labelled texts, with a column a label."""
    taught = model_labelled(data, work)
    # This teacher's labels, the ones with aspects, are of the hard cases and count twice.
    newer = taught.drop_nulls(corpora.ASPECT_COLUMNS).select("text", *LABELS)
    taught = taught.select("text", *LABELS)
    generated = corpora.without_held_out(variations.by_rule(taught), data)
    human = corpora.without_held_out(corpora.labelled(data).filter(split="train"), data)
    human = corpora.with_targets(human).with_columns(pl.col(LABELS) * 0.91 + 0.03)
    repeats = human["corpus"].replace_strict(REPEATS, default=OTHER_REPEATS, return_dtype=float)
    copies = (repeats.to_numpy() + np.random.default_rng(0).random(len(human))).astype(int)
    human = human[np.repeat(np.arange(len(human)), copies)].select("text", *LABELS)
    return pl.concat([taught, newer, generated, human], how="vertical_relaxed")


def train(
    student: Student, rows: Rows, targets: Tensor, epochs: int, rate: float
) -> Iterator[None]:
    """Fit by soft-target cross-entropy, pausing after each epoch."""
    rng = np.random.default_rng(0)
    steps = epochs * sum(1 for _ in rows.batches(rng))
    own = [student.words.own]
    shared = [weight for weight in student.parameters() if weight is not own[0]]
    groups = [{"params": own, "weight_decay": 0.1}, {"params": shared, "weight_decay": 0.01}]
    optimizer = torch.optim.AdamW(groups, fused=True, betas=(0.9, 0.99), eps=1e-6)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, steps, pct_start=0.1)
    unknown = len(own[0]) - ENDING_ROWS
    for _ in range(epochs):
        student.train()
        for batch, ids in rows.batches(rng):
            forgotten = (torch.rand(ids.shape) < 0.04) & (ids > 1000) & (ids < 40_000)
            ids = torch.where(forgotten, torch.randint(ENDING_ROWS, ids.shape) + unknown, ids)
            loss = functional.cross_entropy(student(ids), targets[batch], reduction="sum") / BATCH
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(shared, 1.0)
            optimizer.step()
            schedule.step()
        yield


@torch.no_grad()
def predict(student: Student, rows: Rows) -> Tensor:
    """The logits of each row."""
    logits = torch.zeros(len(rows.lengths), len(LABELS))
    for batch, ids in rows.batches(np.random.default_rng(0)):
        logits[batch] = student.eval()(ids)
    return logits


def report(development: pl.DataFrame, logits: Tensor) -> None:
    """Print macro-F1 and sign accuracy on each development set."""
    scored = development.with_columns(
        guess=np.array(LABELS)[logits.argmax(1)], up=(logits[:, 2] > logits[:, 0]).numpy()
    )
    for (corpus,), part in scored.group_by("corpus", maintain_order=True):
        signed = part.filter(pl.col("label") != "neutral")
        sign = (signed["up"] == (signed["label"] == "positive")).mean()
        macro = f1_score(part["label"], part["guess"], average="macro")
        print(f"{corpus} {macro:.3f}/{sign:.3f}", end="  ")
    print(flush=True)


def calibrate(student: Student, development: pl.DataFrame, logits: Tensor) -> None:
    """Fit a temperature, and fold it into the output layer. Class offsets cost accuracy."""
    used = torch.tensor(development["corpus"].is_in(CALIBRATION).to_numpy())
    gold = torch.tensor([LABELS.index(label) for label in development["label"]])[used]
    scales = torch.linspace(0.5, 2, 151)
    scale = min(scales, key=lambda each: functional.cross_entropy(logits[used] * each, gold))
    print("temperature", 1 / scale.item())
    with torch.no_grad():
        student.output.weight.mul_(scale)
        student.output.bias.mul_(scale)


def main(data: Path, work: Path, epochs: int) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    word_ids, texts = vocabulary(work), training_rows(data, work)
    development = corpora.labelled(data).filter(pl.col("label") != "mixed", split="dev")
    held = Rows(development["text"], word_ids)
    student, rate = Student(word_vectors(work)), 6e-3
    if (work / "student.pt").exists():
        student.load_state_dict(torch.load(work / "student.pt"))
        rate /= 3
    targets = torch.tensor(texts.select(LABELS).to_numpy(), dtype=torch.float32)
    print(len(texts), "texts", flush=True)
    for _ in train(student, Rows(texts["text"], word_ids), targets, epochs, rate):
        report(development, predict(student, held))
    calibrate(student, development, predict(student, held))
    report(development, predict(student, held))
    torch.save(student.state_dict(), work / "student.pt")
    words = word_ids.words
    ship("sentences", words=words.data, word_offsets=words.offsets, **student.weights())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
