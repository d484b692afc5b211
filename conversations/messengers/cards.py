"""A message's card as lines and buttons, read from the very HTML that the chat page shows."""

import re
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from conversations.models import Message
from integrations.messengers.interface import Button
from integrations.messengers.markup import Line, Span

# Folded detail, and whatever acts only on our page, such as an approver's buttons.
_LEFT_OUT = "details, form, svg, thead, script, template, [hidden], .decision, .stages, .blank"
_BLOCKS = {"p", "div", "tr", "li", "dd", "label", "pre", "br", "h2", "h3", "h4"}
_SEPARATORS = {"dt": "：", "td": " · ", "span": " ", "strong": " ", "time": " ", "code": " "}


def read_card(message: Message) -> tuple[list[Line], list[Button]]:
    from bs4 import BeautifulSoup

    if not message.card:
        return [], []
    context = {"card": message.card, "message": message, "user": message.conversation.owner}
    html = render_to_string(f"cards/{message.card['kind']}.html", context)
    card = BeautifulSoup(html, "html.parser")
    for part in card.select(_LEFT_OUT):
        part.extract()
    buttons = [_button(each) for each in card.select("button[data-say]")]
    return list(_lines(_spans(card))), buttons


def _button(element: Any) -> Button:
    asking = element.find_parent(attrs={"data-subject": True})
    return Button(
        label=element.get_text(strip=True),
        says=element["data-say"],
        subject=asking["data-subject"] if asking else "",
        is_primary="primary" in element.get_attribute_list("class"),
    )


def _spans(element: Any) -> Iterator[Span]:
    """A newline in one ends its line."""
    if element.name is None:
        keeps_lines = "text" in element.parent.get_attribute_list("class")
        yield Span(str(element) if keeps_lines else re.sub(r"\s+", " ", element))
    elif element.name in ("a", "button") and (url := _ours(element)):
        words = element.get_text(" ").split() or [each["alt"] for each in element("img", alt=True)]
        alone = {"card-title", "card-foot", "stacked"} & set(element.get_attribute_list("class"))
        if words:  # an icon alone says nothing here
            yield Span("\n" if alone else " ")
            yield Span(" ".join(words), url)
            yield Span("\n" if alone else "")
    elif element.name != "button" or element.has_attr("data-draft"):
        is_block = element.name in _BLOCKS or element.name == "button"
        yield Span("\n" if is_block and element.name != "dd" else "")
        for child in element.children:
            yield from _spans(child)
        yield Span("\n" if is_block else _SEPARATORS.get(element.name, ""))


def _ours(link: Any) -> str:
    """The address of a link that a template made: to our own pages, or styled as a card's part."""
    href: str = link.get("href") or link.get("data-view", "")  # a file's name opens its page
    if re.match(r"/(?!/)", href):
        return settings.PUBLIC_URL + href
    is_ours = link.has_attr("class") or href.startswith(f"{settings.PUBLIC_URL}/")
    return href if is_ours and re.match("https?://", href) else ""


def _lines(spans: Iterator[Span]) -> Iterator[Line]:
    lines: list[Line] = [[]]
    for span in spans:
        first, *later = span.text.split("\n")
        line = lines[-1]
        if line and not (span.url or line[-1].url):
            first = line.pop().text + first
        line.append(Span(first, span.url))
        lines += [[Span(text)] for text in later]
    for line in filter(None, lines):
        line = [Span(re.sub(r"\s+", " ", span.text), span.url) for span in line]
        line[0] = Span(line[0].text.lstrip(), line[0].url)
        line[-1] = Span(line[-1].text.rstrip(" ·"), line[-1].url)
        if line := [span for span in line if span.text]:
            yield line
