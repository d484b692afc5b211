"""What a conversation was waiting for when it was stored in format 1."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from conversations.models import Conversation

rename = import_module("intents.migrations.0002_plain_names_in_memory").rename


def upgrade(awaited):
    conversation = Conversation.objects.get()
    pending = conversation.memory["pending"]
    pending |= {"errand": pending.pop("queue"), "awaited": awaited}
    Conversation.objects.update(memory={"pending": pending, "puzzle": None})
    rename(apps, SimpleNamespace(connection=connection))


def test_a_question_can_still_be_answered(boss):
    boss.say("建个P1工单")
    upgrade("answer")
    assert boss.say("目录页的字太小")["data"]["priority"] == "P1"


def test_a_choice_between_readings_is_let_go(boss, written):
    boss.say("建个P1工单")
    upgrade("choice")
    assert boss.say("是")["status"] == "chat" and written() == []
