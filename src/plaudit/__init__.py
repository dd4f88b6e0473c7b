"""Turn a pile of customer reviews into what to fix first."""

from typing import TYPE_CHECKING

from plaudit._lazy import exports
from plaudit.errors import InputError

if TYPE_CHECKING:
    from plaudit.models.storage import load
    from plaudit.pipeline.analysis import Analysis, analyze
    from plaudit.pipeline.explanation import explain
    from plaudit.pipeline.scoring import score, score_sentences, split
    from plaudit.reading import read

__version__ = "0.1.1"
__all__ = [
    "Analysis",
    "InputError",
    "analyze",
    "explain",
    "load",
    "read",
    "score",
    "score_sentences",
    "split",
]
__getattr__ = exports(
    __name__,
    {
        "Analysis": "pipeline.analysis",
        "analyze": "pipeline.analysis",
        "explain": "pipeline.explanation",
        "load": "models.storage",
        "read": "reading",
        **dict.fromkeys(["score", "score_sentences", "split"], "pipeline.scoring"),
        **{name: name for name in ("models", "spark", "text")},
    },
)
