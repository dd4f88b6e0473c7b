"""Models as NumPy archives: a JSON description and plain arrays, never a pickle.

An object is stored as its class's name, its constructor's parameters, and its fitted attributes,
whose names end in an underscore. Loading only ever builds the classes in `CLASSES`.
"""

import inspect
import json
import os
import tempfile
import zipfile
import zlib
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from plaudit.errors import InputError

FORMAT_VERSION = 1
FILE_NAME = "model.npz"  # within a folder

# Each class that may be stored, and its module within plaudit.
CLASSES = {
    "Adapted": "models.adaptation",
    "Chain": "models.chain",
    "DocumentAsSentences": "models.hidden_crf",
    "ForeignModel": "models.foreign",
    "FrequencyLogistic": "models.frequency_logistic",
    "HiddenCRF": "models.hidden_crf",
    "Learnt": "models.learnt",
    "Lexicon": "models.lexicon",
    "Logistic": "models.logistic",
    "NBSVM": "models.nbsvm",
    "NaiveBayes": "models.naive_bayes",
    "Ngrams": "text.ngrams",
    "Preprocessing": "text.preprocessing",
    "Subjects": "models.subjects",
    "TopicModel": "models.topic_model",
    "Topics": "models.topics",
    "Vectorizer": "text.vectorizer",
    "VoteFlip": "models.vote_flip",
}

_HEADER = "plaudit"
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, OSError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error),
)


def save(model: Any, path: str | os.PathLike[str]) -> Path:
    """Write a model to the file `path`, or to ``model.npz`` there if it is a folder.

    The file appears whole or not at all, and replaces nothing but another plaudit model.

    Examples
    --------
    >>> from plaudit.text import Vectorizer
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     load(save(Vectorizer().fit(["thin walls"]), folder)).get_feature_names_out().tolist()
    ['thin', 'walls']
    """
    target = writable(path)
    arrays: dict[str, Any] = {}
    header = {"format_version": FORMAT_VERSION, "model": _encode(model, arrays)}
    arrays[_HEADER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".plaudit-", dir=target.parent) as folder:
        draft = Path(folder, FILE_NAME)
        # Weights hardly shrink, so NumPy's own level of compression is time lost.
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        draft.replace(target)
    return target


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model from a file, or from a folder that holds ``model.npz``.

    Loading runs no code from the file. A missing, damaged or newer one raises `InputError`.
    """
    source = _file(path)
    if not source.is_file():
        raise InputError(f"There is no model at {str(source)!r}. Make one with `plaudit train`.")
    with source.open("rb") as file:
        try:
            archive = np.load(file, allow_pickle=False)
            header = json.loads(archive[_HEADER].tobytes())
            if (version := header["format_version"]) <= FORMAT_VERSION:
                return _decode(header["model"], archive)
        except _DAMAGE as error:
            raise InputError(
                f"{str(source)!r} is damaged, or is not a model that this plaudit knows. "
                "Copy it again, or make a new one with `plaudit train`."
            ) from error
    raise InputError(
        f"{str(source)!r} is from a newer plaudit (format {version}; this one reads up to "
        f"{FORMAT_VERSION}). Upgrade plaudit, or train the model again."
    )


def writable(path: str | os.PathLike[str]) -> Path:
    """The file that `save` would write; an `InputError` if something else is in its way."""
    target = _file(path)
    if target.exists() and not _is_model(target):
        raise InputError(
            f"{str(target)!r} exists and is not a plaudit model. Choose another name, or remove it."
        )
    return target


def _file(path: str | os.PathLike[str]) -> Path:
    return Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)


def _is_model(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return f"{_HEADER}.npy" in archive.namelist()


def _class(name: str) -> type:
    return getattr(import_module(f"plaudit.{CLASSES[name]}"), name)


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """Describe a value in JSON, where every object is a tag, and set its arrays aside."""

    def each(items: Any) -> list[Any]:
        return [item if type(item) is str else _encode(item, arrays) for item in items]

    kind = type(value).__name__
    if kind in CLASSES and type(value) is _class(kind):
        names = inspect.signature(type(value)).parameters
        fitted = [n for n in getattr(value, "__dict__", ()) if n[-1] == "_" and n[0] != "_"]
        given, learnt = ({n: getattr(value, n) for n in some} for some in (names, fitted))
        return {"object": [kind, *each([given, learnt])]}
    if isinstance(value, np.generic):
        return _encode(value.item(), arrays)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list):
        return each(value)
    if isinstance(value, dict):
        return {"dict": [each(value), each(value.values())]}
    if type(value) in _COLLECTIONS.values():
        return {kind: each(value if kind == "tuple" else sorted(value))}
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        return {"objects": each(value.tolist())}
    if isinstance(value, np.ndarray):
        name = next((n for n, array in arrays.items() if array is value), str(len(arrays)))
        arrays[name] = value
        return {"array": name}
    raise InputError(
        f"A {kind} cannot be saved. plaudit stores its own models, with parameters that are "
        "numbers, strings, arrays, lists or dicts."
    )


def _decode(value: Any, archive: Any) -> Any:
    if isinstance(value, list):
        return [item if type(item) is str else _decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    [(tag, content)] = value.items()
    content = _decode(content, archive)
    if tag == "array":
        return archive[content]
    if tag == "objects":
        return np.array(content, object)
    if tag == "dict":
        return dict(zip(*content, strict=True))
    if tag != "object":
        return _COLLECTIONS[tag](content)
    kind, given, learnt = content
    built = _class(kind)(**given)
    for name, attribute in learnt.items():
        vars(built)[name] = attribute
    return built
