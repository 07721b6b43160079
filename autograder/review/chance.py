"""A value that rests on the order of random draws can differ from the key and still be right."""

from autograder.scoring.examiner import Examined


def lost_by_chance(examined: Examined) -> dict[str, str]:
    """For each test with such a value that differs, a sentence that says so. By nbgrader id."""
    return {
        test: f"{name} rests on random numbers, so another seed or one more draw would change it."
        for test, key in examined.master.key.items()
        for name in key.rest_on_chance
        if name in examined.verdicts[test].mismatched
    }
