"""Speed and memory, each beside its peer in the same run. Run it on an idle machine.

python -m benchmarks.speed DATA [PART...]
"""

import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

import plaudit
from benchmarks import peers
from benchmarks.measuring import PLAUDIT, process, run_parts, seconds, table
from plaudit.models.builtin import Encoded, builtin
from plaudit.models.network import aligned
from plaudit.models.simd import WIDTH, products, store
from plaudit.text.buffers import Texts
from plaudit.text.jit import kernel
from plaudit.text.threads import single_threaded

EXAMPLE = "Amazing view but the breakfast was disappointing"


@cache
def hotel_sentences(data: Path) -> pl.Series:
    """Every sentence of the hotel reviews, shuffled."""
    return plaudit.split(plaudit.read(data / "hotels_tripadvisor.parquet")["text"])["text"].shuffle(
        0
    )


def scoring(data: Path) -> None:
    texts = hotel_sentences(data)[:400_000].to_list()
    # fastText is not charged for the lower-casing and spacing that it needs.
    lines, model = list(map(peers.fasttext_line, texts)), peers.fasttext_model(data)
    tools = {
        "plaudit.score": (plaudit.score, texts),
        "fastText predict": (model.predict, lines),
        "VADER": (peers.vader, texts[:20_000]),
        "TextBlob": (peers.textblob, texts[:10_000]),
    }
    rounds = [
        {n: len(x) / seconds(partial(tool, x)) for n, (tool, x) in tools.items()} for _ in range(5)
    ]
    rates = {name: max(each[name] for each in rounds) for name in tools}
    rates["nlptown BERT"] = 1000 / seconds(lambda: peers.transformer(texts[:1000]))
    rows = (
        [n, f"{rate:,.0f}", f"{rates['plaudit.score'] / rate:,.1f}x"] for n, rate in rates.items()
    )
    table(
        "Scoring sentences from a Python list", ["", "Sentences a second", "plaudit's lead"], rows
    )


def one_text(data: Path) -> None:
    from textblob import TextBlob

    calls = {
        "plaudit.score": lambda: plaudit.score([EXAMPLE]),
        "TextBlob": lambda: TextBlob(EXAMPLE).sentiment,
    }
    rounds = [
        {n: seconds(lambda c=c: [c() for _ in range(1000)]) for n, c in calls.items()}
        for _ in range(7)
    ]
    table(
        "One short text, warm",
        ["", "Microseconds"],
        ([n, f"{min(r[n] for r in rounds) * 1e3:.0f}"] for n in calls),
    )


def start_up(data: Path) -> None:
    commands = {
        "plaudit explain": [*PLAUDIT, "explain", EXAMPLE],
        "import sklearn.linear_model": [sys.executable, "-c", "import sklearn.linear_model"],
    }
    rounds = [{name: process(*command)[0] for name, command in commands.items()} for _ in range(5)]
    rows = [[name, f"{min(each[name] for each in rounds):.2f}"] for name in commands]
    with tempfile.TemporaryDirectory() as cache_folder:
        first = process(*commands["plaudit explain"], NUMBA_CACHE_DIR=cache_folder)[0]
    table(
        "Whole process",
        ["", "Seconds"],
        [*rows, ["plaudit explain, first run ever", f"{first:.2f}"]],
    )


def analyze(data: Path) -> None:
    hotels, sentences = data / "hotels_tripadvisor.parquet", hotel_sentences(data)
    with tempfile.TemporaryDirectory() as folder:
        command = [*PLAUDIT, "analyze", hotels, "-o", f"{folder}/out"]
        process(*PLAUDIT, "demo", "-o", f"{folder}/out")  # compiles
        once = process(*command)
        vader = seconds(partial(peers.vader, sentences.to_list()))
        again, plain = process(*command), process(*command, "--no-adapt")
    runs = {"plaudit analyze": min(once, again), "with --no-adapt": plain}
    rows = [
        [n, f"{wall:.1f}", f"{wall / vader:.2f}", f"{peak:,.0f}"]
        for n, (wall, peak) in runs.items()
    ]
    rows.append([f"VADER on its {len(sentences):,} sentences", f"{vader:.1f}", "1", ""])
    table("The hotels", ["", "Seconds", "Of VADER's time", "Peak MB"], rows)


def write_copies(source: Path, copies: int, target: Path) -> None:
    """Write each review several times, with a different id and closing words each time."""
    reviews = pl.read_parquet(source)
    with pq.ParquetWriter(
        target, reviews.to_arrow(compat_level=pl.CompatLevel.oldest()).schema
    ) as writer:
        for n in range(copies):
            copy = reviews.with_columns(
                pl.col("review_id") + f"-{n}", pl.col("text") + f" Visit {n}."
            )
            writer.write_table(copy.to_arrow(compat_level=pl.CompatLevel.oldest()), 50_000)


def ten_times(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        runs = {}
        for copies in 1, 10:
            write_copies(data / "hotels_tripadvisor.parquet", copies, Path(folder, "in.parquet"))
            for name, out in ("analyze", "out"), ("score", "out.parquet"):
                runs[name, copies] = process(
                    *PLAUDIT, name, f"{folder}/in.parquet", "-o", f"{folder}/{out}"
                )
        written = sum(file.stat().st_size for file in Path(folder, "out").iterdir())
        count = pl.scan_parquet(f"{folder}/in.parquet").select(pl.len()).collect().item()

    def growth(small: float, large: float) -> str:
        return f"{small:,.0f} to {large:,.0f} ({large / small:.2f}x)"

    rows = [[name, *map(growth, runs[name, 1], runs[name, 10])] for name in ("analyze", "score")]
    table("From the hotels to ten times the hotels", ["Command", "Seconds", "Peak MB"], rows)
    print(f"\nThe result folder takes {written / count:,.0f} bytes a review.")


@kernel
def _multiply(weights: np.ndarray, states: np.ndarray, rounds: int, out: np.ndarray) -> None:
    for turn in range(rounds):
        a, b, c = products(weights, 0, states, turn % 16 * WIDTH)
        store(out, turn % 16 * WIDTH, a + b + c)


def limit(data: Path) -> None:
    """On one thread: all of scoring, its parts, and the network's multiplications by themselves."""
    sentences = hotel_sentences(data)[:200_000]
    chunks = list(Texts.from_series(sentences).chunks())
    batches, network = [Encoded.of(chunk) for chunk in chunks], builtin().network
    tokens = sum(len(batch.ids) for batch in batches)
    weights, states = (aligned(np.ones(n * WIDTH), np.int16) for n in (3 * WIDTH, 16))
    out = aligned(np.ones(16 * WIDTH), np.float32)

    def run_network() -> None:
        for batch in batches:
            network.run(batch.ids, batch.parsed.bounds[:-1], batch.parsed.bounds[1:])

    parts = {
        "All of scoring": partial(plaudit.score, sentences),
        "Tokenising and looking words up": lambda: [Encoded.of(c).ids.size for c in chunks],
        "The network": run_network,
        "Its recurrent multiplications alone": partial(_multiply, weights, states, 2 * tokens, out),
    }
    with single_threaded():
        rounds = np.array([[seconds(part) for part in parts.values()] for _ in range(7)])
    costs = (f"{cost:.0f}" for cost in rounds.min(axis=0) / tokens * 1e9)
    table("How far from the limit", ["", "Nanoseconds a token"], zip(parts, costs, strict=True))


if __name__ == "__main__":
    run_parts(scoring, limit, one_text, start_up, analyze, ten_times)
