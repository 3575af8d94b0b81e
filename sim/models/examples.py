"""The example models, as starting points to edit."""

from importlib.resources import files
from pathlib import Path

_FILES = {
    "A coin": "coin.stan",
    "A regression": "regression.stan",
    "A hierarchical model": "hierarchical.stan",
    "Eight schools": "eight_schools.stan",
    "Eight schools, non-centred": "eight_schools_noncentred.stan",
    "Measurements, in Python": "measurements.py",
}


def examples() -> dict[str, Path]:
    """By title, the simplest first. Each one's data is found beside it."""
    return {title: Path(str(files("resources")), "models", name) for title, name in _FILES.items()}
