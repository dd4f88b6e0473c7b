"""Check the reader against sample exports and their ``expected.json``.

Usage: python benchmarks/exports.py FOLDER
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from plaudit import InputError
from plaudit.reading import open_source, read


def faults(path: Path, expected: dict[str, Any]) -> list[str]:
    """Say in what ways the reading of one export differs from the right one."""
    try:
        reviews, roles = read(path), open_source(path).describe()[0]["roles"]
    except InputError as error:
        return [f"refused: {error}"]
    texts = reviews["text"].fill_null("").to_list() or [""]
    first_date = reviews["date"].first()
    found = {
        "reviews": reviews.height,
        "with_text": reviews["text"].count(),
        "first_text_contains": [s for s in expected["first_text_contains"] if s in texts[0]],
        "never_contains": [s for s in expected["never_contains"] if s not in "\n".join(texts)],
        "ratings": roles["rating"] and reviews["rating"].to_list(),
        "scale": roles["scale"],
        "first_date": first_date and str(first_date),
        "entities": roles["entity"] and reviews["entity"].drop_nulls().n_unique(),
    }
    return [
        f"{key}: {found[key]}, not {expected[key]}" for key in found if found[key] != expected[key]
    ]


def main() -> None:
    """Print a line for each export, and exit 1 if any is misread."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the exports and expected.json")
    folder = parser.parse_args().folder
    samples = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    results = {name: faults(folder / name, expected) for name, expected in samples.items()}
    for name, wrong in results.items():
        print(f"{name:36} {'; '.join(wrong) or 'right'}")
    print(f"{sum(not wrong for wrong in results.values())} of {len(results)} read right")
    sys.exit(any(results.values()))


if __name__ == "__main__":
    main()
