"""What is to be sent to one chat, and how it is laid out when its time comes."""

import re
import secrets
from collections.abc import Iterator
from itertools import chain
from urllib.parse import urlsplit

from django.conf import settings
from pydantic import BaseModel, Field

from audit.masking import mask
from conversations.messengers.cards import read_card
from conversations.models import Message
from integrations.messengers.interface import Address, Button, Outgoing
from integrations.messengers.markup import Line, Span

SANDBOX = "⚠️ 预览环境 · 你的操作不影响正式站"
# In characters, with a charge for each line and link: within 15,000 bytes however they are spelt.
PART, LINE_COST, MOST_PARTS = 3000, 30, 4

# A group is shown only these cards, and only links to these pages, which ask for a sign-in.
GROUP_CARDS = {"ticket", "table", "record", "choice", "confirmation", "help", "repository"}
_GROUP_PAGES = re.compile(r"/(tickets|releases|logs)(/\d+)?")
_ADDRESS = re.compile(r"https?://[!-~]+", re.IGNORECASE)


class Letter(BaseModel):
    to: Address
    binding: int | None = None  # in private, it goes only while this one lasts
    is_for_anyone: bool = False  # it shows nothing, and so needs no binding or connected group
    sandbox: bool = False
    speaker: str = ""  # named in a group, where answers to several people mingle
    notes: list[tuple[str, str]] = []  # sentences, each with the path of its page if it has one
    messages: list[int] = []
    id: str = Field(default_factory=lambda: secrets.token_hex(16))
    parts_sent: int = 0

    def parts(self) -> list[Outgoing]:
        lines, buttons, whole = self._content()
        if self.to.group:
            lines = [[_for_a_group(span) for span in line] for line in lines]
        if self.to.group and self.speaker:
            lines[0].insert(0, Span(f"{self.speaker}："))
        parts = list(_split([[Span(mask(s.text), s.url) for s in line] for line in lines]))
        if len(parts) > MOST_PARTS:
            parts, buttons = parts[:MOST_PARTS], []  # nobody should confirm what they have not seen
            parts[-1].append([Span("太长了，后面的请在光湖里看。", whole)])
        banner = [[Span(SANDBOX)]] if self.sandbox else []
        return [
            Outgoing(f"{self.id}-{number}", banner + part, buttons if number == len(parts) else [])
            for number, part in enumerate(parts, 1)
        ]

    def _content(self) -> tuple[list[Line], list[Button], str]:
        """With the address of the page that shows it all."""
        lines: list[Line] = []
        buttons: list[Button] = []
        whole = ""
        for text, path in self.notes:
            lines += _lines_of(text)
            if path:
                whole = settings.PUBLIC_URL + path
                lines[-1] += [Span(" "), Span("打开", whole)]
        stored = Message.objects.filter(pk__in=self.messages).select_related("conversation__owner")
        for message in stored.order_by("number"):
            whole = settings.PUBLIC_URL + message.conversation.get_absolute_url()
            lines += _lines_of(message.text)
            if not self.to.group or fits_a_group(message):
                its_lines, its_buttons = read_card(message)
                lines, buttons = lines + its_lines, buttons + its_buttons
            elif page := (message.card or {}).get("url"):
                lines[-1] += [Span(" "), Span("打开", settings.PUBLIC_URL + page)]
        return lines, buttons, whole


def fits_a_group(message: Message) -> bool:
    return not message.card or message.card["kind"] in GROUP_CARDS


def _lines_of(text: str) -> list[Line]:
    return [[Span(line)] for line in text.splitlines() if line.strip()]


def _for_a_group(span: Span) -> Span:
    """An address in anybody's text may be a preview's or a file's."""
    is_ours = span.url.startswith(f"{settings.PUBLIC_URL}/")
    is_harmless = is_ours and _GROUP_PAGES.fullmatch(urlsplit(span.url).path)
    return Span(_ADDRESS.sub("（链接略）", span.text), span.url if is_harmless else "")


def _split(lines: list[Line]) -> Iterator[list[Line]]:
    part: list[Line] = []
    room = PART
    for line in chain.from_iterable(map(_wrapped, lines)):
        if part and _cost(line) > room:
            yield part
            part, room = [], PART
        part.append(line)
        room -= _cost(line)
    if part:
        yield part


def _wrapped(line: Line) -> Iterator[Line]:
    if _cost(line) <= PART:
        yield line
        return
    step = PART // 2
    for span in line:
        for start in range(0, len(span.text), step):
            yield [Span(span.text[start : start + step], span.url)]


def _cost(line: Line) -> int:
    return LINE_COST + sum(len(span.text) + len(span.url) for span in line)
