"""The options of an analysis, checked before any long work starts."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from plaudit.errors import InputError
from plaudit.insights.periods import as_day
from plaudit.models.aspect_sets import AspectSet, load_aspects
from plaudit.models.learnt import Learnt
from plaudit.models.mentions import AspectFinder
from plaudit.models.scorer import as_scorer
from plaudit.models.storage import load
from plaudit.reading.layout import kept_name, listed

READING_OPTIONS = ("text", "title", "rating", "scale", "date", "date_order", "entity")
PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Settings:
    """`plaudit.analyze` describes these. `keep` and `by` hold names in the review frame."""

    reading: dict[str, Any]
    keep: list[str]
    by: str | None
    aspects: AspectSet | None
    model: Any
    like: Learnt | None
    focus: str | None
    since: date | None
    until: date | None
    adapt: bool
    progress: Callable[[str], None]


def check_settings(
    *,
    aspects: PathLike | None = None,
    model: Any = None,
    like: PathLike | None = None,
    focus: str | int | None = None,
    by: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    keep: Any = (),
    adapt: bool = True,
    no_adapt: bool = False,
    progress: Callable[[str], None] | None = None,
    **reading: Any,
) -> Settings:
    """Load what the options name, and refuse those that cannot work."""
    if unknown := set(reading) - set(READING_OPTIONS):
        raise InputError(f"analyze has no option {sorted(unknown)}. See help(plaudit.analyze).")
    earlier = None
    if like is not None:
        if not Path(like, "aspects.toml").is_file():
            raise InputError(f"{str(like)!r} is not a result folder. Give --like an earlier -o.")
        earlier, aspects = load(Path(like, "model")), aspects or Path(like, "aspects.toml")
    if isinstance(model, str | os.PathLike):
        model = load(model)
    as_scorer(earlier if model is None else model)
    if model is None or isinstance(model, Learnt):
        model = (model or earlier or Learnt()).model
    chosen = None if aspects is None else AspectFinder(load_aspects(aspects)).aspects
    first, last = as_day(since, "--since"), as_day(until, "--until", last=True)
    if first and last and first > last:
        raise InputError(f"--since ({first}) is after --until ({last}).")
    kept = list(dict.fromkeys(listed(keep)))
    columns = list(dict.fromkeys([*kept, *listed(by)]))
    return Settings(
        reading=reading | {"keep": columns},
        keep=[kept_name(name, columns) for name in kept],
        by=by and kept_name(by, columns),
        aspects=chosen,
        model=model,
        like=earlier,
        focus=None if focus is None else str(focus),
        since=first,
        until=last,
        adapt=adapt and not no_adapt and model is None and earlier is None,
        progress=progress or (lambda step: None),
    )
