"""The result folder appears whole or not at all, and replaces only what plaudit wrote."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from plaudit.errors import InputError
from plaudit.pipeline.row_tables import CSV_FILES, PARQUET_FILES

OWN_FILES = (
    *("report.html", "summary.json", "scorecard.csv", "aspects.toml", "model/model.npz"),
    *PARQUET_FILES,
    *CSV_FILES,
)


def _earlier_summary(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        summary = json.loads((folder / "summary.json").read_text("utf-8"))
        if isinstance(summary, dict) and "plaudit_version" in summary:
            return summary
    return {}


def checksum(text: str) -> str:
    """What tells the aspect file that plaudit wrote from one that the user has since edited."""
    return hashlib.sha256(text.encode()).hexdigest()


def _check_target(target: Path, section: str) -> None:
    if target.exists() and not target.is_dir():
        raise InputError(f"{str(target)!r} is a file. Name a folder for the results.")
    if target.exists() and section not in _earlier_summary(target) and any(target.iterdir()):
        raise InputError(
            f"{str(target)!r} holds files that this command did not write. "
            "Name a new or empty folder."
        )


@contextmanager
def staged(target: Path, section: str = "findings") -> Iterator[Path]:
    """Give an empty folder, which becomes `target` if the block ends well.

    It replaces only an earlier result whose summary has `section`. Files that the user added to
    that, or an aspect file that they edited, are carried over into the new one.
    """
    target = target.resolve()
    _check_target(target, section)
    # Staging in a folder that exists leaves no empty parents behind after a failure.
    home = next(parent for parent in target.parents if parent.exists())
    try:
        work = tempfile.TemporaryDirectory(prefix=".plaudit-", dir=home)
    except OSError as error:
        raise InputError(
            f"Cannot write to {str(home)!r}: {error.strerror}. Name another folder for the results."
        ) from error
    with work:
        new, old = Path(work.name, "new"), Path(work.name, "old")
        new.mkdir()
        yield new
        _check_target(target, section)
        target.parent.mkdir(parents=True, exist_ok=True)
        inside = Path.cwd() == target
        if target.exists():
            _carry_over(target, new)
            target.rename(old)
        try:
            new.rename(target)
        finally:
            if not target.exists() and old.exists():
                old.rename(target)
        if inside:
            os.chdir(target)


def _carry_over(old: Path, new: Path) -> None:
    def written_anew(folder: str, names: list[str]) -> list[str]:
        here = Path(folder).relative_to(old)
        replaced = [n for n in names if (new / here / n).exists() and n != "model"]
        return replaced + [n for n in names if (here / n).as_posix() in OWN_FILES]

    shutil.copytree(old, new, symlinks=True, ignore=written_anew, dirs_exist_ok=True)
    written, aspects = _earlier_summary(old).get("aspects", {}), old / "aspects.toml"
    present = written and aspects.is_file()
    if present and checksum(aspects.read_text("utf-8", "replace")) != written["checksum"]:
        names = (new / f"aspects-edited-{n}.toml" for n in count(1))
        shutil.copyfile(aspects, next(name for name in names if not name.exists()))
