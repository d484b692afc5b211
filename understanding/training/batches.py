"""Examples as tensors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random

import torch
from torch import Tensor

from understanding.folding import sound
from understanding.marks import FLAGS, FLAGS_OF, KINDS, OPERATIONS, ROLES
from understanding.tokens import Token, Vocabulary, pairs_of, tokenise
from understanding.training.examples import Example

IGNORED = -100  # by torch's cross entropy
Row = tuple[Sequence[object], ...]  # what one message adds to each field of a batch


@dataclass
class Batch:
    inputs: Tensor  # message, token, feature
    starts: Tensor  # message, token: whether a part begins here
    tags: Tensor  # message, token
    kinds: Tensor  # part
    urges: Tensor  # part
    hows: Tensor  # part
    flags: Tensor  # part, flag


def vocabulary_of(examples: Sequence[Example]) -> Vocabulary:
    messages = [tokenise(each.text, each.directory) for each in examples]
    words = Counter(token.word for tokens in messages for token in tokens)
    pairs = Counter(pair for tokens in messages for pair in pairs_of(tokens))
    known = dict.fromkeys(["<word>", "<gap>", *(w for w, count in words.items() if count > 2)])
    sounds = {chr(code): sound(chr(code)) for code in range(0x4E00, 0x9FA6)}
    numbers = {each: n for n, each in enumerate(sorted(set(sounds.values())), 1)}
    return Vocabulary(
        {word: n for n, word in enumerate(known, 1)},
        {pair: n for n, pair in enumerate((p for p, count in pairs.items() if count > 5), 1)},
        {character: numbers[its] for character, its in sounds.items()},
    )


def batches_of(
    examples: Sequence[Example], vocabulary: Vocabulary, random: Random, size: int = 640
) -> list[Batch]:
    """Messages of one length go together, about `size` tokens of them, so nothing is padded."""
    by_length: dict[int, list[Row]] = {}
    for example in random.sample(examples, len(examples)):
        if tokens := tokenise(example.text, example.directory):
            by_length.setdefault(len(tokens), []).append(_encoded(example, tokens, vocabulary))
    batches = []
    for length, rows in by_length.items():
        step = max(4, min(64, size // length))
        batches += [_joined(rows[n : n + step]) for n in range(0, len(rows), step)]
    return random.sample(batches, len(batches))


def _joined(rows: list[Row]) -> Batch:
    return Batch(*(torch.tensor([*chain(*column)]) for column in zip(*rows, strict=True)))


def _encoded(example: Example, tokens: list[Token], vocabulary: Vocabulary) -> Row:
    starts, tags = [0] * len(tokens), [0] * len(tokens)
    labels: list[tuple[int, float, float, list[int]]] = []
    for part in example.parts:
        inside = [n for n, token in enumerate(tokens) if part.start <= token.start < part.end]
        if not inside:
            continue
        spoken = next(
            (
                n
                for n in inside
                if tokens[n].word[-1] not in ",.。;!?~"
                and tokens[n].word not in ("<space>", "<line>")
            ),
            inside[0],
        )
        starts[spoken if labels else 0] = 1
        for span in part.spans:
            marked = [
                n for n in inside if span.start < tokens[n].end and tokens[n].start < span.end
            ]
            for n in marked:
                tags[n] = 1 + 2 * ROLES.index(span.role) + (n > marked[0])
        is_order = part.kind in OPERATIONS
        flags = [
            (values.index(part.flags[name]) + 1 if name in part.flags else 0)
            if name in FLAGS_OF[part.kind] and not part.is_how
            else IGNORED
            for name, values in FLAGS.items()
        ]
        labels.append((KINDS.index(part.kind), is_order * part.urge, float(part.is_how), flags))
        if part.is_how or not (is_order or part.spans):  # its values are not marked
            for n in inside:
                tags[n] = IGNORED
    kinds, urges, hows, all_flags = zip(*labels, strict=True)
    inputs = vocabulary.encode(tokens, example.last, example.asked)
    return [inputs], [starts], [tags], kinds, list(map(float, urges)), hows, all_flags
