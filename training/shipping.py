"""Write trained weights into the package."""

from pathlib import Path

import numpy as np

import plaudit

ASSETS = Path(plaudit.__file__).parent / "assets"


def ship(name: str, **arrays: np.ndarray) -> None:
    """Save arrays as a package asset, uncompressed so that loading is quick."""
    np.savez(ASSETS / f"{name}.npz", **arrays)
