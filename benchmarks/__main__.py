"""Reproduce every figure in the docs: python -m benchmarks DATA"""

import subprocess
import sys
from pathlib import Path
from time import perf_counter

MODULES = "accuracy insights hidden_crf exports classic topics speed spark sizes"

data, failed = Path(sys.argv[1]), []
for name in MODULES.split():
    print(f"\n## benchmarks.{name}", flush=True)
    began, folder = perf_counter(), data.parent / "exports" if name == "exports" else data
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", folder]).returncode:
        failed.append(name)
    print(f"\nThat took {(perf_counter() - began) / 60:.0f} minutes.", flush=True)
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
