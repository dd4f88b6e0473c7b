"""Reproduce every figure in the docs: python -m benchmarks DATA"""

import subprocess
import sys
from pathlib import Path

data = Path(sys.argv[1])
for name in (
    "accuracy",
    "insights",
    "hidden_crf",
    "classic",
    "topics",
    "exports",
    "speed",
    "spark",
):
    folder = data.parent / "exports" if name == "exports" else data
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", folder], check=True)
