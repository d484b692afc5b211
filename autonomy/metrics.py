"""The figures that Prometheus reads. They come from the database, so any process gives the same."""

from collections.abc import Iterator
from itertools import accumulate

from django.db import DatabaseError, InterfaceError
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import HistogramMetricFamily as Histogram
from prometheus_client.core import Metric
from prometheus_client.utils import floatToGoString

from audit import chain
from autonomy import memos, samples
from autonomy.watching import heartbeat, machine, releases
from autonomy.watching.vitals import observe_all
from integrations import outbox


class Collector:
    def collect(self) -> Iterator[Metric]:
        try:
            stored = [*_checks(), *_outbox(), *_releases(), *_audit(), *_talk()]
        except (DatabaseError, InterfaceError):
            stored = []
        yield Gauge("guanghu_database_up", "Whether the database answered.", int(bool(stored)))
        yield Gauge("guanghu_disk_free_bytes", "Room in the data folder.", machine.free_bytes())
        yield from stored


def _labelled(name: str, description: str, label: str, values: dict[str, float]) -> Gauge:
    gauge = Gauge(name, description, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _checks() -> Iterator[Metric]:
    faults = {vital.key: float(seen.state == "fault") for vital, seen in observe_all().items()}
    yield _labelled("guanghu_check_failing", "1 if the check finds a fault.", "check", faults)
    beat = heartbeat.latest()
    yield Gauge(
        "guanghu_heartbeat_timestamp_seconds",
        "When a worker last ran what beat sent.",
        beat.timestamp() if beat else 0,
    )
    if (seconds := memos.values_of("database").get("write_seconds")) is not None:
        yield Gauge("guanghu_database_write_seconds", "The latest round's timed write.", seconds)


def _outbox() -> Iterator[Metric]:
    standings = {each.service.name: each for each in outbox.standings()}
    figures: dict[tuple[str, str], dict[str, float]] = {
        ("backlog", "Jobs waiting or running."): {n: s.backlog for n, s in standings.items()},
        ("parked", "Jobs given up on."): {n: s.parked for n, s in standings.items()},
        ("failures", "Failures since the last success."): {
            name: each.state.failures_in_a_row for name, each in standings.items()
        },
        ("interval_seconds", "The present gap between calls."): {
            name: each.state.interval or each.service.interval for name, each in standings.items()
        },
    }
    for (name, description), values in figures.items():
        yield _labelled(f"guanghu_outbox_{name}", description, "service", values)


def _releases() -> Iterator[Metric]:
    stuck, waiting = releases.stuck().count(), releases.awaiting_approval().count()
    yield Gauge("guanghu_releases_stuck", "Releases 15 minutes in one automatic stage.", stuck)
    yield Gauge("guanghu_approvals_waiting", "Releases that wait for approvers.", waiting)


def _audit() -> Iterator[Metric]:
    checked = memos.values_of("audit").get("checked", 0)
    yield Gauge("guanghu_audit_entries", "The length of the audit chain.", chain.length())
    yield Gauge("guanghu_audit_verified_entries", "How much of it has been verified.", checked)


def _talk() -> Iterator[Metric]:
    talk, seconds = samples.all_talk()
    yield Counter("guanghu_sentences", "Sentences heard.", talk.sentences)
    yield Counter("guanghu_sentences_not_understood", "Those not understood.", talk.not_understood)
    counts = accumulate(talk.replies or [0] * len(samples.BOUNDS))
    yield Histogram(
        "guanghu_reply_seconds",
        "From a sentence's arrival until its turn is stored.",
        buckets=list(zip(map(floatToGoString, samples.BOUNDS), counts, strict=True)),
        sum_value=seconds,
    )
