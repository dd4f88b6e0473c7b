"""What an analysis used or learnt, as its result folder stores it."""

from dataclasses import dataclass, field
from typing import Any

from plaudit.errors import InputError
from plaudit.models.scorer import Scorer, as_scorer

NOT_STORED = "not stored"


@dataclass(frozen=True)
class Learnt:
    """The sentiment `model` (None for the built-in one), other languages' models and topics."""

    model: Any = None
    languages: dict[str, Any] = field(default_factory=dict)
    topics: Any = None

    def as_scorer(self) -> Scorer:
        """The sentiment model, so that a result folder's `model/` works as ``model=``."""
        if isinstance(self.model, str):
            raise InputError(
                "That analysis used a model that plaudit cannot store. Pass it again with model=."
            )
        return as_scorer(self.model)
