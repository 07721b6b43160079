"""Make a worker's random numbers repeatable."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_entropy = random.Random()  # in place of the system's, for NumPy generators that are made with no seed


def seed_everything(seed: int) -> None:
    """Seed Python's and NumPy's shared generators, and those that NumPy will make."""
    random.seed(seed)
    _entropy.seed(seed)
    if numpy := sys.modules.get("numpy.random"):
        numpy.seed(seed)
        numpy.bit_generator.randbits = _entropy.getrandbits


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
