"""A variant's draws. The values written out here must never change: handed-out notebooks rely on them."""

from collections import Counter

import pandas as pd
import pytest

import classeval as ce

TABLE = pd.DataFrame({"row": range(1000), "kind": ["a"] * 400 + ["b"] * 600})


def test_draws_are_the_same_for_ever():
    variant = ce.variant("ada@example.edu", seed=7, draws=[0, 3, 0, 1])
    assert variant == ce.Variant(seed=7, number=2, draw=3)
    assert variant.pick("letter", "abcdef") == "e"
    assert variant.near("numbers", [[100, 200], [3000, 40]], 0.5).tolist() == [[99, 288], [2171, 48]]
    assert variant.near("one", 2.5, 0.5, decimals=2) == 2.96
    assert variant.sample("rows", TABLE, 0.005, tilt="kind")["row"].tolist() == [47, 490, 608, 875, 906]


def test_with_no_draws_everything_is_as_written():
    variant = ce.variant()
    assert (variant.pick("x", [5, 6]), variant.near("y", 2.5, 0.5)) == (5, 2.5)
    assert variant.sample("z", TABLE, 0.5) is TABLE


@pytest.mark.parametrize(
    "typed", ["ADA@Example.edu", " ada @example.edu\n", "ada@example.edu\u200b", "ａｄａ@example.edu"]
)
def test_case_and_spaces_make_no_difference(typed):
    assert ce.variant(typed, draws=[0] * 50) == ce.variant("ada@example.edu", draws=[0] * 50)


@pytest.mark.parametrize("typed", ["", "  ", None, 17])
def test_a_missing_address_is_asked_for(typed):
    with pytest.raises(ce.ClassevalError, match="Type your e-mail address"):
        ce.variant(typed, draws=[0, 0])


def test_a_class_is_spread_over_the_variants():
    sizes = Counter(ce.variant(f"s{number}@example.edu", draws=[0] * 12).number for number in range(1200))
    assert sorted(sizes) == list(range(1, 13)) and min(sizes.values()) > 70


def test_each_option_is_dealt_equally_often():
    assert Counter(ce.Variant(3, number).pick("x", "abc") for number in range(1, 13)) == dict.fromkeys("abc", 4)


def test_a_tilt_varies_the_mix_and_not_the_size():
    samples = [ce.Variant(0, number).sample("x", TABLE, 0.8, tilt="kind") for number in range(1, 13)]
    counts = [(sample["kind"] == "a").sum() for sample in samples]
    assert set(map(len, samples)) == {800} and max(counts) - min(counts) > 40
    assert all(sample["row"].is_monotonic_increasing for sample in samples)
