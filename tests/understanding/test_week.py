"""A working day that the reader was not trained on. It has been read: a floor, and no score."""

import os
from collections import Counter
from pathlib import Path

import pytest

from tests.understanding.playing import play

# DAYS="a.json b.json" pytest -s tests/understanding/test_week.py plays others and lists misses.
DAYS = [Path(each) for each in os.environ.get("DAYS", "").split()]


@pytest.mark.parametrize(
    "day", DAYS or [Path(__file__).with_name("week.json")], ids=lambda p: p.name
)
def test_most_turns_are_right_and_hardly_any_writes_wrongly(day, api, settings, tmp_path):
    counts = Counter()
    for outcome, said, turn, answer in play(day, api, settings, tmp_path):
        counts[outcome] += 1
        if outcome != "right":
            print(f"{outcome}: {said}\n  wanted {turn['expect']}\n  got {answer['reply']}")
    print(dict(counts))
    assert counts["right"] >= 0.82 * counts.total()
    assert counts["wrong write"] <= 0.01 * counts.total()
    assert counts["wrong answer"] <= 0.03 * counts.total()
