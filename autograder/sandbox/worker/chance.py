"""Make a worker's random numbers repeatable."""

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_entropy = random.Random()  # in place of the system's, for NumPy generators that are made with no seed


class _SeedOnImport:
    """A finder that seeds NumPy's generators when some cell first imports them."""

    seed = 0

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name != "numpy.random" or not (spec := PathFinder.find_spec(name, path)):
            return None
        loader: Any = spec.loader
        run_module = loader.exec_module

        def run_and_seed(module: ModuleType) -> None:
            run_module(module)
            _seed_numpy(module, self.seed)

        loader.exec_module = run_and_seed
        return spec


_on_import = _SeedOnImport()


def _seed_numpy(module: ModuleType, seed: int) -> None:
    module.seed(seed)
    module.bit_generator.randbits = _entropy.getrandbits


def seed_everything(seed: int) -> None:
    """Seed Python's and NumPy's shared generators, and those that NumPy will make."""
    random.seed(seed)
    _entropy.seed(seed)
    if numpy := sys.modules.get("numpy.random"):
        _seed_numpy(numpy, seed)
    else:
        _on_import.seed = seed
        sys.meta_path[:] = [_on_import, *(finder for finder in sys.meta_path if finder is not _on_import)]


def disturb(variables: dict[str, Any], seed: int) -> None:
    """Give every generator another state, as it would have for a student who had drawn other numbers before."""
    seed_everything(seed)
    numpy = sys.modules.get("numpy.random")
    for value in list(variables.values()):
        if numpy and isinstance(value, numpy.Generator):
            value.bit_generator.state = type(value.bit_generator)().state
        elif isinstance(value, random.Random) or (numpy and isinstance(value, numpy.RandomState)):
            value.seed(_entropy.getrandbits(32))


@contextmanager
def drawing_from(seed: int) -> Iterator[None]:
    """Draw the same numbers whatever was drawn before, and then go on as if nothing had been."""
    generators = [(random.getstate, random.setstate), (_entropy.getstate, _entropy.setstate)]
    if numpy := sys.modules.get("numpy.random"):
        generators.append((numpy.get_state, numpy.set_state))
    states = [(restore, read()) for read, restore in generators]
    seed_everything(seed)
    try:
        yield
    finally:
        for restore, state in states:
            restore(state)
