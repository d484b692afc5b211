"""Rebuilds understanding/reader.onnx from the labelled days: `make reader`."""

import argparse
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import torch

from understanding.marking import WEIGHTS
from understanding.tokens import Vocabulary
from understanding.training import days
from understanding.training.batches import Batch, batches_of, vocabulary_of
from understanding.training.examples import examples_of
from understanding.training.fitting import fit, save, score
from understanding.training.networks import Marker, Pretrained, Recurrent, Scores, Words
from understanding.training.variation import Varier

TEACHER_EPOCHS = 2


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learner", choices=["linear", "small", "taught"], default="small")
    parser.add_argument("--members", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=36)
    parser.add_argument("--share", type=float, default=1, help="of the days, for a learning curve")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    return parser.parse_args()


def main(asked: argparse.Namespace) -> None:
    torch.manual_seed(0)
    random = Random(0)
    every = [days.read_day(path) for path in sorted(days.FOLDER.glob("*.txt"))]
    chosen = [day for day in every if day.is_single_sentences or random.random() < asked.share]
    examples = examples_of(chosen)
    logging.info("%d turns", len(examples))
    varier = Varier(examples, [title for day in chosen for title in day.backlog.values()], seed=0)
    vocabulary = vocabulary_of([*examples, *varier.epoch()])

    def epoch() -> list[Batch]:
        return batches_of(varier.epoch(), vocabulary, random)

    lessons = _lessons(vocabulary, epoch) if asked.learner == "taught" else None
    encoder = partial(Words if asked.learner == "linear" else Recurrent, vocabulary)
    members = [
        fit(Marker(encoder()), epoch, asked.epochs, 3e-3, lessons) for _ in range(asked.members)
    ]
    save(members, vocabulary, asked.output)


def _lessons(
    vocabulary: Vocabulary, epoch: Callable[[], list[Batch]]
) -> list[tuple[Batch, Scores]]:
    teacher = fit(Marker(Pretrained(vocabulary)), epoch, TEACHER_EPOCHS, 1e-3)
    with torch.no_grad():
        return [(batch, score(teacher, batch)) for batch in epoch()]


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    main(options())
