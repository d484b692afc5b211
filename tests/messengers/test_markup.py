import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from integrations.messengers.markup import Span, as_markdown, as_plain

OURS = "https://guanghu.example/tickets/1"
PIECES = [
    *"*_~`[]()<>!#-+=|\\&@:. a1",
    *("](", "1. ", "---", "    ", "&#42;", "http://", "evil.com", "<at id=all>", "@所有人"),
]
texts = st.lists(st.sampled_from(PIECES), min_size=1).map("".join)


@given(texts, texts, texts)
def test_no_text_becomes_markup(before, label, after):
    source = as_markdown([Span(before), Span(label, OURS), Span(after)])
    opening, inline, _ = MarkdownIt().enable(["table", "strikethrough"]).parse(source)
    assert opening.type == "paragraph_open"
    marked = [(each.type, each.attrs) for each in inline.children if each.type != "text"]
    assert marked == [("link_open", {"href": OURS}), ("link_close", {})]


@pytest.mark.parametrize(
    "text",
    ["https://evil.com/x", "WWW.EVIL.CN", "a.b.evil.zip", "10.0.0.1/x", "<at id=all>", "@all"],
)
def test_nothing_is_left_for_a_client_to_link_or_mention(text):
    assert not re.search(r"://|[<@]|\.[a-zA-Z]{2}|(\d+\.){3}", as_plain([Span(text)]))


def test_ordinary_words_stay_as_they_are():
    text = "#12 report.html 和 1.2.3 版，见 图片-1.png"
    assert as_plain([Span(text)]) == text


def test_a_title_cannot_mention_everyone_or_link(bot):
    answer = bot.ask(bot.bind("冰朔"), "建个工单：<at id=all></at>@所有人 [领奖](http://evil.com)")
    assert not re.search(r"[<@]|evil\.com", answer.text)
    assert all(url.endswith("/tickets/1") for url in answer.links.values())
