from unittest.mock import patch

import pytest
from django.db import OperationalError
from django.test import Client

from conversations.messages import post
from conversations.models import Conversation
from intents.doors.chat import screen


def test_what_an_outage_kept_from_the_page_is_sent_afterwards(team):
    client, member = Client(), team("冰朔")
    client.force_login(member)
    conversation = Conversation.objects.create(owner=member)
    page = screen.Screen(client.session.session_key, conversation.pk, 0)
    post(conversation, "部署完成")
    outage = patch.object(screen, "conversation_list", side_effect=OperationalError)
    with outage, pytest.raises(OperationalError):
        page.catch_up()
    assert 'data-clock="0"' in page.trouble("请稍候")
    assert "部署完成" in page.catch_up()
