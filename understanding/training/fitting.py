"""Training one learner, and saving what is shipped."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch.nn.functional import cross_entropy

from understanding.tokens import Vocabulary
from understanding.training.batches import IGNORED, Batch
from understanding.training.networks import Committee, Marker, Scores

logger = logging.getLogger(__name__)


def fit(
    learner: Marker,
    epoch: Callable[[], list[Batch]],
    epochs: int,
    rate: float,
    lessons: list[tuple[Batch, Scores]] | None = None,
) -> Marker:
    """`lessons` are batches with a teacher's scores, gone through beside the labelled ones."""
    own = [each for name, each in learner.named_parameters() if ".bert." not in name]
    tuned = [each for name, each in learner.named_parameters() if ".bert." in name]
    groups = [{"params": own, "peak": rate}, {"params": tuned, "peak": rate / 12}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    learner.train()
    for done in range(epochs):
        work: list[tuple[Batch, Scores | None]] = [(batch, None) for batch in epoch()]
        if lessons:
            work += [lessons[n] for n in torch.randperm(len(lessons))[: len(work)]]
        total = 0.0
        for step, place in enumerate(torch.randperm(len(work))):
            progress = (done + (step + 1) / len(work)) / epochs
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(progress / 0.05, (1 - progress) / 0.95)
            batch, taught = work[place]
            loss = _loss(score(learner, batch), batch, taught)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(learner.parameters(), 2.0, foreach=True)
            optimiser.step()
            total += loss.item()
        logger.info("epoch %d: loss %.3f", done + 1, total / len(work))
    learner.eval()
    return learner


def score(learner: Marker, batch: Batch) -> Scores:
    has_bfloat16 = torch.backends.cpu.get_cpu_capability() == "AVX512"  # or the LSTM fails
    with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
        scores: Scores = learner(batch.inputs, batch.starts)
    return scores


def _loss(scores: Scores, batch: Batch, taught: Scores | None) -> Tensor:
    def choice(got: Tensor, label: Tensor, lesson: Tensor | None) -> Tensor:
        known = label != IGNORED
        wanted = label[known] if lesson is None else lesson[known].softmax(-1)
        loss = cross_entropy(got[known], wanted, reduction="sum")
        return loss if lesson is None else 0.7 * loss + 0.3 * choice(got, label, None)

    def yes_or_no(got: Tensor, label: Tensor, lesson: Tensor | None) -> Tensor:
        wanted = label.float() if lesson is None else 0.7 * lesson.sigmoid() + 0.3 * label
        return binary_loss(got, wanted, reduction="sum")

    lesson = taught or [None] * len(scores)
    losses = [
        yes_or_no(scores.starts, batch.starts, lesson[0]),
        0.7 * choice(scores.tags, batch.tags, lesson[1]),
        choice(scores.kinds, batch.kinds, lesson[2]),
        yes_or_no(scores.urges, batch.urges, lesson[3]),
        yes_or_no(scores.hows, batch.hows, lesson[4]),
        1.5 * choice(scores.flags, batch.flags, lesson[5]),
    ]
    return torch.stack(losses).sum() / 40  # about a batch's messages; a small one counts less


def save(members: list[Marker], vocabulary: Vocabulary, path: Path) -> None:
    """One ONNX file, with the vocabulary inside it."""
    torch.onnx.export(
        Committee(members).eval(),
        (torch.ones(1, 7, 6, dtype=torch.long),),
        path,
        input_names=["inputs"],
        dynamic_axes={"inputs": {1: "tokens"}},
        dynamo=False,
    )
    # Bytes are read three times as fast. With seven bits, every processor sums them alike.
    kinds = ["LSTM", "MatMul", "Gather"]
    quantize_dynamic(path, path, kinds, per_channel=True, reduce_range=True)
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"vocabulary": json.dumps(asdict(vocabulary))})
    for node in model.graph.node:
        node.doc_string = ""  # which holds the paths of this machine
    onnx.save(model, path)
