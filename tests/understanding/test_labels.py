"""The training data has to stay readable, and the weights have to be of these marks."""

from understanding.marks import OPERATIONS
from understanding.training import days
from understanding.training.examples import examples_of
from understanding.training.variation import Varier

DAYS = [days.read_day(path) for path in sorted(days.FOLDER.glob("*.txt"))]


def test_every_line_is_well_marked():
    assert [fault for day in DAYS for fault in day.faults] == []
    assert (
        sum(len(each) for day in DAYS if not day.is_single_sentences for each in day.dialogues)
        > 10_000
    )


def test_every_operation_can_be_said():
    from intents.registry import OPERATIONS as DECLARED

    assert set(DECLARED) - set(OPERATIONS) == {
        "update_tickets"
    }  # one ticket or several: the same words
    assert set(OPERATIONS) <= set(DECLARED)


def test_marks_stay_inside_their_parts_however_an_example_is_varied():
    some = [day for day in DAYS if day.name.endswith(("-01", "-02"))]
    varier = Varier(examples_of(some), [t for day in some for t in day.backlog.values()], seed=1)
    for example in varier.epoch():
        assert (example.parts[0].start, example.parts[-1].end) == (0, len(example.text)), (
            example.text
        )
        for part in example.parts:
            assert all(part.start <= s.start < s.end <= part.end for s in part.spans), example.text
