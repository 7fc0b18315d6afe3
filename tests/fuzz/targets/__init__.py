"""A module for each parser: `check(data)` asserts its invariants, and `seeds()` starts a search."""

import pkgutil
from pathlib import Path

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]
FINDS = Path(__file__).parents[1] / "finds"  # A folder for each target, of inputs that once failed.
