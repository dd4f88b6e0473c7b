"""What the benchmarks share: tables, timing and their arguments."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

PLAUDIT = [sys.executable, "-m", "plaudit"]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row at a time."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def race(ours: Callable[[], object], peer: Callable[[], object], rounds: int = 3) -> list[str]:
    """Each one's best wall time, taking turns; then the speed-up by the clock and in CPU time."""
    seconds = np.empty((rounds, 2, 2))
    for turn, side in np.ndindex(rounds, 2):
        began = perf_counter(), process_time()
        (ours, peer)[side]()
        seconds[turn, side] = perf_counter() - began[0], process_time() - began[1]
    best = seconds.min(axis=0)
    return [*(f"{wall:.2f}" for wall in best[:, 0]), *(f"{x:.1f}x" for x in best[1] / best[0])]


def seconds(work: Callable[[], object]) -> float:
    """The wall time of one call."""
    began = perf_counter()
    work()
    return perf_counter() - began


def process(*command: object, **environment: str) -> tuple[float, float]:
    """Run a command to its end; give its wall seconds and its peak memory in MB."""
    # A child's peak starts at its parent's size, so a small process does the launching.
    launcher = (
        "import resource, subprocess as s, sys, time; began = time.perf_counter(); "
        "s.run(sys.argv[1:], stdout=s.DEVNULL, stderr=s.DEVNULL, check=True); "
        "print(time.perf_counter() - began, resource.getrusage(-1).ru_maxrss / 1024)"
    )
    arguments = [sys.executable, "-c", launcher, *map(str, command)]
    wall, peak = subprocess.check_output(arguments, env=os.environ | environment).split()
    return float(wall), float(peak)


def run_parts(*parts: Callable[[Path], None]) -> None:
    """Call the parts named on the command line, or all of them, with the data folder."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(named)}")
    arguments = parser.parse_args()
    for name in arguments.parts or named:
        named[name](arguments.data)
