"""Sentences, clauses, tokens and n-grams, from compiled kernels over Arrow buffers."""

from typing import TYPE_CHECKING

from plaudit._lazy import exports

if TYPE_CHECKING:
    from plaudit.text.vectorizer import Vectorizer

__all__ = ["Vectorizer"]
__getattr__ = exports(__name__, {"Vectorizer": "vectorizer"})
