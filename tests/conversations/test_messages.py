import re
from functools import partial

from django.db import transaction

from audit.transactions import exclusive
from conversations.messages import post, revise_cards
from conversations.models import Conversation
from conversations.notices import tell
from tests.support.doors import at_once


def test_notices_sent_at_once_land_in_one_inbox_each_with_its_own_number(team):
    at_once([partial(tell, team("小草莓"), "有消息")] * 6)
    inbox = Conversation.objects.get()
    assert sorted(inbox.messages.values_list("number", flat=True)) == [1, 2, 3, 4, 5, 6]
    assert inbox.unread == 6


def test_a_message_whose_transaction_fails_is_never_shown(visit):
    with visit("冰朔").tab() as tab:
        conversation = Conversation.objects.get(pk=tab.conversation)
        with exclusive():
            post(conversation, "没发生")
            transaction.set_rollback(True)
        post(conversation, "发生了")
        assert "没发生" not in tab.until("<article")


def test_a_revised_card_is_sent_again_in_its_place(visit):
    with visit("冰朔").tab() as tab:
        first = tab.say("帮我建一个工单，标题是测试工单")
        revise_cards("ticket:1", status="进行中")
        revised = tab.until("进行中")
    assert re.findall(r'id="m\d+"', revised) == re.findall(r'id="m\d+"', first)[1:]
    assert "beforeend" not in revised


def test_a_conversation_is_its_owners_alone(api, visit):
    conversation = api("小草莓").say("我的进度")["conversationId"]
    manager = visit("冰朔")
    for path in [f"/chat/{conversation}", f"/chat/{conversation}/before/99"]:
        assert manager.get(path).status_code == 404


def test_older_conversations_are_listed_on_request(team, visit):
    owner = team("冰朔")
    for n in range(35):
        Conversation.objects.create(owner=owner, title=f"第{n}次")
    browser = visit("冰朔")
    listed = re.findall(r"第(\d+)次", browser.read("/chat/list/1") + browser.read("/chat/list/2"))
    assert listed == [str(n) for n in range(34, -1, -1)]
