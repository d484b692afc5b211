"""Runs the network on a message, and turns its probabilities into marked parts."""

import json
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from understanding.marks import (
    FLAGS,
    FLAGS_OF,
    KINDS,
    OPERATIONS,
    ROLES,
    ROLES_OF,
    Part,
    Span,
)
from understanding.tokens import GAP, Token, Vocabulary, tokenise
from understanding.types import Directory

WEIGHTS = Path(__file__).with_name("reader.onnx")
REQUEST = 0.35  # with less urge than this, a part is talk
# Whether these begin or end a value makes no difference to it.
_SLIGHT = {"<space>", "<line>", *',.。、:;!?~"“”「」#了的吧啊呀哈呢'}

Shares = NDArray[np.float32]


@cache
def _network(path: Path) -> tuple[Any, Vocabulary]:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    stored = session.get_modelmeta().custom_metadata_map["vocabulary"]
    return session, Vocabulary(**json.loads(stored))


def mark(
    text: str, directory: Directory, last: str = "", asked: str = "", weights: Path = WEIGHTS
) -> list[Part]:
    if not (tokens := tokenise(text, directory)):
        return []
    session, vocabulary = _network(weights)
    inputs = np.array([vocabulary.encode(tokens, last, asked)], dtype=np.int64)
    return parts_of(tokens, *session.run(None, {"inputs": inputs}))


def parts_of(tokens: list[Token], begins: Shares, tags: Shares, *of_parts: Shares) -> list[Part]:
    edges = [*np.flatnonzero(begins > 0.5), len(tokens)]
    parts = []
    for (first, end), (kinds, urge, how, flags) in zip(
        pairwise(edges), zip(*of_parts, strict=True), strict=True
    ):
        own = tokens[first:end]
        part = _kind_of(own, kinds, float(urge), float(how))
        if not part.is_how:
            _add_flags(part, flags)
            _add_spans(part, own, tags[first:end])
        # A second request may hide in it, if the network nearly began one there.
        part.certainty *= 1 - float(begins[first + 2 : end - 1].max(initial=0))
        parts.append(part)
    # What was not read may only be dictated text.
    unread = (each.start for each in tokens if each.word == GAP)
    spans = [span for part in parts for span in part.spans]
    if any(not any(span.start < place < span.end for span in spans) for place in unread):
        return [Part("chat", 0, tokens[-1].end, urge=0)]
    return parts


def _kind_of(tokens: list[Token], kinds: Shares, urge: float, how: float) -> Part:
    """Whether it is a request at all is decided apart from which."""
    offset = 0 if urge >= REQUEST else len(OPERATIONS)
    among = kinds[offset:] if offset else kinds[: len(OPERATIONS)]
    best = int(among.argmax())
    return Part(
        KINDS[offset + best],
        tokens[0].start,
        tokens[-1].end,
        is_how=how > 0.5 and not offset,
        urge=urge * max(how, 1 - how),
        certainty=float(among[best] / among.sum()),
    )


def _add_flags(part: Part, flags: Shares) -> None:
    for (name, values), shares in zip(FLAGS.items(), flags.tolist(), strict=True):
        if name in FLAGS_OF[part.kind]:
            best = max(range(len(values) + 1), key=shares.__getitem__)
            if best:
                part.flags[name] = values[best - 1]
            part.doubts[name] = 1 - shares[best]


def _add_spans(part: Part, tokens: list[Token], tags: Shares) -> None:
    roles = ROLES_OF[part.kind]
    firsts = [1 + 2 * ROLES.index(role) for role in roles]
    first, later = tags[:, firsts], tags[:, [each + 1 for each in firsts]]
    shares = np.column_stack([first + later, tags[:, 0]])  # the last column is no role
    shares /= shares.sum(1, keepdims=True) + 1e-9
    previous, goes_on = len(roles), later > first
    for place, (token, best) in enumerate(zip(tokens, shares.argmax(1).tolist(), strict=True)):
        is_marked = best < len(roles)
        is_joined = token.is_character and tokens[place - 1].is_character
        if is_marked and best == previous and (is_joined or goes_on[place, best]):
            part.spans[-1] = Span(roles[best], part.spans[-1].start, token.end)
        elif is_marked:
            part.spans.append(Span(roles[best], token.start, token.end))
        previous = best
        if token.word not in _SLIGHT:
            rival = best if is_marked else int(shares[place, :-1].argmax()) if roles else None
            if rival is not None:
                role = roles[rival]
                part.doubts[role] = max(part.doubts.get(role, 0), 1 - float(shares[place, best]))
