"""Rebuilds understanding/reader.onnx from the labelled days: `make reader`."""

import argparse
import logging
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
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
    parser.add_argument("--epochs", type=int, default=24)
    parser.add_argument("--share", type=float, default=1, help="of the days, for a learning curve")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    return parser.parse_args()


def main(asked: argparse.Namespace) -> None:
    random = Random(0)
    every = [days.read_day(path) for path in sorted(days.FOLDER.glob("*.txt"))]
    chosen = [day for day in every if day.is_single_sentences or random.random() < asked.share]
    examples = examples_of(chosen)
    logging.info("%d turns", len(examples))
    titles = [title for day in chosen for title in day.backlog.values()]
    vocabulary = vocabulary_of([*examples, *Varier(examples, titles, seed=0).epoch()])
    varied = [Varier(examples, titles, seed) for seed in range(1, asked.members + 1)]
    with ProcessPoolExecutor(asked.members) as pool:
        members = list(pool.map(partial(_member, asked, vocabulary), varied))
    save(members, vocabulary, asked.output)


def _member(asked: argparse.Namespace, vocabulary: Vocabulary, varier: Varier) -> Marker:
    torch.set_num_threads(1)  # networks this small gain little from more
    torch.manual_seed(varier.random.getrandbits(32))

    def epoch() -> list[Batch]:
        return batches_of(varier.epoch(), vocabulary, varier.random)

    lessons = _lessons(vocabulary, epoch) if asked.learner == "taught" else None
    encoder = Words if asked.learner == "linear" else Recurrent
    return fit(Marker(encoder(vocabulary)), epoch, asked.epochs, 3e-3, lessons)


def _lessons(
    vocabulary: Vocabulary, epoch: Callable[[], list[Batch]]
) -> list[tuple[Batch, Scores]]:
    teacher = fit(Marker(Pretrained(vocabulary)), epoch, TEACHER_EPOCHS, 1e-3)
    with torch.no_grad():
        return [(batch, score(teacher, batch)) for batch in epoch()]


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    main(options())
