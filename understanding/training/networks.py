"""The learners: one way of marking a message, on top of each way of encoding it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from understanding.marks import FLAGS, KINDS, OPERATIONS, TAGS, WIDEST_FLAG
from understanding.tokens import ASKED, Vocabulary

TEACHER = "google-bert/bert-base-chinese"


class Scores(NamedTuple):
    starts: Tensor  # message, token
    tags: Tensor  # message, token, tag
    kinds: Tensor  # part, kind
    urges: Tensor  # part: is this a request to us, now?
    hows: Tensor  # part
    flags: Tensor  # part, flag, value


class Situation(nn.Module):
    """Whether a token is in a module's name, the last operation and the open question."""

    def __init__(self, width: int, spread: float) -> None:
        super().__init__()
        sizes = (2, len(OPERATIONS) + 1, len(ASKED))
        self.tables = nn.ModuleList(_table(size, width, spread) for size in sizes)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.stack([table(inputs[..., 3 + n]) for n, table in enumerate(self.tables)]).sum(
            0
        )


def _table(size: int, width: int, spread: float) -> nn.Embedding:
    table = nn.Embedding(size, width)
    nn.init.normal_(table.weight, std=spread)
    return table


class Words(nn.Module):
    """Each token with its neighbours. With nothing on top, this is the linear tagger."""

    width = 192

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.words = _table(len(vocabulary.words) + 1, 96, 0.3)
        self.pairs = _table(len(vocabulary.pairs) + 1, 32, 0.1)
        self.sounds = _table(max(vocabulary.sounds.values()) + 1, 32, 0.3)
        self.situation = Situation(32, 0.3)
        self.drop = nn.Dropout(0.15)
        self.window = nn.Linear(3 * 192, self.width)

    def forward(self, inputs: Tensor) -> Tensor:
        ids = inputs[..., :3]
        if self.training:  # so that it learns to do without a word that it has not met
            chance = torch.rand(*ids.shape[:2], 1)
            ids = ids * (chance > torch.tensor([0.08, 0.35, 0.05]))
        tables = (self.words, self.pairs, self.sounds)
        parts = [table(ids[..., n]) for n, table in enumerate(tables)]
        tokens = self.drop(torch.cat([*parts, self.situation(inputs)], -1))
        padded = nn.functional.pad(tokens, (0, 0, 1, 1))
        encoded: Tensor = self.window(torch.cat([padded[:, :-2], tokens, padded[:, 2:]], -1))
        return encoded


class Recurrent(nn.Module):
    """The small network: two layers that read the message in both directions."""

    width = 320 + Words.width

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.words = Words(vocabulary)
        self.drop = nn.Dropout(0.2)
        self.layers = nn.LSTM(
            Words.width, 160, 2, batch_first=True, bidirectional=True, dropout=0.2
        )

    def forward(self, inputs: Tensor) -> Tensor:
        near = self.words(inputs).relu()
        encoded: Tensor = self.drop(torch.cat([self.layers(self.drop(near))[0], near], -1))
        return encoded


class Pretrained(nn.Module):
    """The teacher. It is tuned to label varied examples for the small network, and not kept."""

    width = 768
    to_pieces: Tensor

    def __init__(self, vocabulary: Vocabulary) -> None:
        from transformers import AutoModel, AutoTokenizer

        super().__init__()
        self.bert = AutoModel.from_pretrained(TEACHER, add_pooling_layer=False)
        for frozen in (self.bert.embeddings, self.bert.encoder.layer[:3]):
            frozen.requires_grad_(False)
        stand_ins = {"<person>": "某", "<number>": "12", "<long_number>": "2000", "<space>": "，"}
        stand_ins |= {"<line>": "。", "<module>": "app", "<file>": "pdf", "<agent>": "bot"}
        words = ["[UNK]", *(stand_ins.get(word, word.strip("<>")) for word in vocabulary.words)]
        pieces = AutoTokenizer.from_pretrained(TEACHER)(words, add_special_tokens=False).input_ids
        self.register_buffer("to_pieces", torch.tensor([(each or [100])[0] for each in pieces]))
        self.situation = Situation(self.width, 0.02)

    def forward(self, inputs: Tensor) -> Tensor:
        pieces = self.to_pieces[inputs[..., 0]]
        pieces = nn.functional.pad(nn.functional.pad(pieces, (1, 0), value=101), (0, 1), value=102)
        hidden = self.bert.embeddings(pieces)
        for depth, layer in enumerate(self.bert.encoder.layer):
            if depth == 3:  # above the frozen layers
                hidden = hidden + nn.functional.pad(self.situation(inputs), (0, 0, 1, 1))
            hidden = layer(hidden)
        encoded: Tensor = hidden[:, 1:-1]
        return encoded


class Marker(nn.Module):
    def __init__(self, encoder: Words | Recurrent | Pretrained) -> None:
        super().__init__()
        self.encoder = encoder
        self.of_token = nn.Linear(encoder.width, 1 + TAGS)
        self.is_linear = isinstance(encoder, Words)
        bend = nn.Identity() if self.is_linear else nn.Sequential(nn.GELU(), nn.Dropout(0.1))
        scores = len(KINDS) + 2 + len(FLAGS) * WIDEST_FLAG
        self.of_part = nn.Sequential(
            nn.Linear(2 * encoder.width, 384), bend, nn.Linear(384, scores)
        )

    def forward(self, inputs: Tensor, starts: Tensor) -> Scores:
        return self.scores(self.encoder(inputs), starts)

    def scores(self, encoded: Tensor, starts: Tensor) -> Scores:
        of_token = self.of_token(encoded).float()
        begun = starts.cumsum(1)
        message, token = starts.nonzero().unbind(1)
        inside = (begun[message] == begun[message, token].unsqueeze(1)).unsqueeze(2)
        own = encoded[message]
        total = (own * inside).sum(1)
        strongest = total / 4 if self.is_linear else own.masked_fill(~inside, -9).amax(1)
        of_part = self.of_part(torch.cat([total / inside.sum(1), strongest], -1)).float()
        kinds, urges, hows, flags = of_part.split([len(KINDS), 1, 1, len(FLAGS) * WIDEST_FLAG], 1)
        flags = flags.reshape(-1, len(FLAGS), WIDEST_FLAG)
        return Scores(of_token[..., 0], of_token[..., 1:], kinds, urges[:, 0], hows[:, 0], flags)


class Committee(nn.Module):
    """What is shipped. Its members' disagreement is what makes its doubt worth believing."""

    def __init__(self, members: list[Marker]) -> None:
        super().__init__()
        self.members = members
        self.registered = nn.ModuleList(members)

    def forward(self, inputs: Tensor) -> tuple[Tensor, ...]:
        """Probabilities for one message, in the order of `Scores`."""
        encoded = [(member, member.encoder(inputs)) for member in self.members]
        begins = torch.stack([m.of_token(e)[..., 0].sigmoid() for m, e in encoded]).mean(0)
        begins = torch.cat([torch.ones(1, 1), begins[:, 1:]], 1)
        opinions = [member.scores(each, (begins > 0.5).long()) for member, each in encoded]
        _, tags, kinds, urges, hows, flags = map(torch.stack, zip(*opinions, strict=True))
        shares = [tags[:, 0].softmax(-1), kinds.softmax(-1), urges.sigmoid(), hows.sigmoid()]
        return begins[0], *(each.mean(0) for each in (*shares, flags.softmax(-1)))
