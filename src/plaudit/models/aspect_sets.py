"""Aspect sets: what they hold, and their TOML files."""

import json
import os
import re
import tomllib
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from plaudit.errors import InputError

BUILT_IN = ("hotel", "restaurant", "product", "app")
GENERAL = "general"  # what a field without a set of its own starts from
FORMAT_VERSION = 1
MOST_ASPECTS = 60


@dataclass(frozen=True)
class Aspect:
    """A subject that customers judge. Words and problems are patterns (`plaudit.text.rules`)."""

    label: str
    words: list[str] = field(default_factory=list)
    learned: str | None = None  # a shipped detector that also finds it
    checked_by: str | None = None  # one that confirms neutral mentions; by default, `learned`
    yields_to: list[str] = field(default_factory=list)  # aspects that take a clause from it
    discovered: bool = False
    problems: dict[str, list[str]] = field(default_factory=dict)


@cache
def packaged(name: str) -> dict[str, Any]:
    """One of the package's TOML files."""
    return tomllib.loads(files("plaudit").joinpath(f"assets/{name}.toml").read_text("utf-8"))


@dataclass(frozen=True)
class AspectSet:
    """The aspects of one field."""

    name: str
    aspects: dict[str, Aspect]
    signs: list[str] = field(default_factory=list)  # words that show the set suits some reviews
    ignore: list[str] = field(default_factory=list)  # phrases that name no aspect
    alerts: list[str] = field(default_factory=lambda: list(packaged("alerts")))

    def to_toml(self) -> str:
        """The set as a file that `load_aspects` reads back unchanged."""
        lines = [
            "# The aspects of this analysis. Edit them and pass the file with --aspects.",
            '# "a|b" means either phrase, "a + b" both in one clause.',
            _line("format_version", FORMAT_VERSION),
            *(_line(key, getattr(self, key)) for key in ("name", "signs", "ignore", "alerts")),
        ]
        for name, aspect in self.aspects.items():
            plain = {k: v for k, v in vars(aspect).items() if v and k != "problems"}
            lines += ["", f"[aspects.{_key(name)}]", *map(_line, plain, plain.values())]
            if problems := aspect.problems:
                lines += ["", f"[aspects.{_key(name)}.problems]"]
                lines += map(_line, problems, problems.values())
        return "\n".join(lines) + "\n"


def _value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _line(key: str, value: Any) -> str:
    line = f"{_key(key)} = {_value(value)}"
    if len(line) <= 100 or not isinstance(value, list):
        return line
    rows = (", ".join(map(_value, value[i : i + 5])) for i in range(0, len(value), 5))
    return f"{_key(key)} = [\n" + "".join(f"    {row},\n" for row in rows) + "]"


def load_aspects(source: str | os.PathLike[str]) -> AspectSet:
    """Read a built-in set by its name, or a TOML file."""
    if (name := str(source).lower()) in (*BUILT_IN, GENERAL):
        return _parse(packaged(f"aspects/{name}"), name)
    path = Path(source)
    if not path.is_file():
        raise InputError(
            f"{str(source)!r} is neither an aspect set nor a file. "
            f"Choose one of {', '.join(BUILT_IN)}, or give the path of a TOML file."
        )
    try:
        return _parse(tomllib.loads(path.read_text("utf-8-sig")), path.stem)
    except ValueError as error:
        raise InputError(f"The aspect file {path.name!r} cannot be used: {error}") from error


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _checked(table: dict[str, Any], kind: type, where: str) -> dict[str, Any]:
    """Refuse keys that `kind` lacks, and values of the wrong type."""
    wanted = {f.name: str(f.type) for f in fields(kind)}
    for key, value in table.items():
        if key not in wanted:
            raise InputError(f"{where} has the unknown key {key!r}; use {', '.join(wanted)}.")
        if wanted[key].startswith("list"):
            good, needs = _is_words(value), 'a list such as ["a", "b"]'
        elif wanted[key].startswith("dict"):
            good = isinstance(value, dict) and (
                key == "aspects" or all(map(_is_words, value.values()))
            )
            needs = "a table of names and lists of words"
        else:
            good, needs = isinstance(value, bool if key == "discovered" else str), "a single value"
        if not good:
            raise InputError(f"{key!r} in {where} must be {needs}.")
    return table


def _parse(document: dict[str, Any], name: str) -> AspectSet:
    table = {"name": name, **document}
    if table.pop("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError("it is from a newer plaudit. Upgrade plaudit.")
    if not table.get("aspects"):
        raise InputError('it lists no aspects. Write [aspects] and then pool = ["pool", "swim"].')
    aspects = {}
    for key, entry in _checked(table, AspectSet, "the file")["aspects"].items():
        given = entry if isinstance(entry, dict) else {"words": entry}
        label = key.replace("_", " ").capitalize()
        aspect = aspects[key] = Aspect(**{"label": label} | _checked(given, Aspect, repr(key)))
        if not (aspect.words or aspect.learned):
            raise InputError(f"{key!r} has no words.")
        if unknown := set(aspect.yields_to) - set(table["aspects"]):
            raise InputError(f"{key!r} yields to {sorted(unknown)}, which the file lacks.")
    if len(aspects) > MOST_ASPECTS:
        raise InputError(f"it has {len(aspects)} aspects, and the limit is {MOST_ASPECTS}.")
    if unknown := set(table.get("alerts", [])) - set(packaged("alerts")):
        raise InputError(f"{sorted(unknown)} are not among the alerts {list(packaged('alerts'))}.")
    table["aspects"] = aspects
    return AspectSet(**table)
