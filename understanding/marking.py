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
_USUAL = {"is": "未关闭"}  # a flag's value that means the same as its absence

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
            alike = (0, 1 + values.index(_USUAL[name])) if name in _USUAL else ()
            part.doubts[name] = 1 - sum(shares[n] for n in (alike if best in alike else (best,)))


def _add_spans(part: Part, tokens: list[Token], tags: Shares) -> None:
    roles = ROLES_OF[part.kind]
    if not roles:
        return
    firsts = [1 + 2 * ROLES.index(role) for role in roles]
    own = _in_runs(tags[:, [*firsts, *(each + 1 for each in firsts), 0]])
    first, later = own[:, : len(roles)], own[:, len(roles) : -1]
    shares = np.column_stack([first + later, own[:, -1]])  # the last column is no role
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
            role = roles[int(shares[place, :-1].argmax())]
            part.doubts[role] = max(part.doubts.get(role, 0), 1 - float(shares[place, best]))


def _in_runs(tags: Shares) -> Shares:
    """Each token's shares, given that a later token of a role only ever follows that role."""
    steps = _steps(tags.shape[1] // 2)
    ahead, behind = np.empty_like(tags), np.ones_like(tags)
    reached = steps[-1]
    for place, shares in enumerate(tags + 1e-9):
        ahead[place] = (weighted := reached * shares) / weighted.sum()
        reached = ahead[place] @ steps
    for place in range(len(tags) - 1, 0, -1):
        behind[place - 1] = (left := steps @ (behind[place] * (tags[place] + 1e-9))) / left.sum()
    both = ahead * behind
    return both / both.sum(1, keepdims=True)  # type: ignore[no-any-return]


@cache
def _steps(roles: int) -> Shares:
    """From each tag to each: the roles' first tokens, their later ones, then no role."""
    steps = np.ones((2 * roles + 1, 2 * roles + 1), np.float32)
    steps[:, roles:-1] = np.vstack([np.eye(roles), np.eye(roles), np.zeros(roles)]) + 1e-3
    return steps
