"""The result folder appears whole or not at all, and replaces only what plaudit wrote."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plaudit.errors import InputError
from plaudit.pipeline.row_tables import CSV_FILES, PARQUET_FILES

OWN_FILES = (
    *("report.html", "summary.json", "scorecard.csv", "aspects.toml", "model/model.npz"),
    *PARQUET_FILES,
    *CSV_FILES,
)


def _earlier_summary(folder: Path) -> dict[str, object] | None:
    with suppress(OSError, ValueError):
        summary = json.loads((folder / "summary.json").read_text("utf-8"))
        if isinstance(summary, dict) and "plaudit_version" in summary:
            return summary
    return None


def check_target(target: Path) -> None:
    """Refuse a target where plaudit's files would take the place of someone else's."""
    if target.exists() and not target.is_dir():
        raise InputError(f"{str(target)!r} is a file. Name a folder for the results.")
    if target.exists() and _earlier_summary(target) is None and any(target.iterdir()):
        raise InputError(
            f"{str(target)!r} holds files that plaudit did not write. Name a new or empty folder."
        )


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Give an empty folder, which becomes `target` if the block ends well.

    Files that the user added to an earlier result are carried over into the new one.
    """
    target = target.resolve()
    check_target(target)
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
        check_target(target)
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
