"""The built-in model, and scikit-learn estimators that take raw text."""

from plaudit._lazy import exports

_HOMES: dict[str, str] = {}
__all__ = sorted(_HOMES)
__getattr__ = exports(__name__, _HOMES)
