"""A compiled query does what the ORM's would."""

from django.db.models import F
from django.forms import model_to_dict
from django.utils import timezone

from audit.compiled import compiled, insert, update
from conversations.models import Conversation, Message


def test_rows_and_values_come_back_as_the_orm_gives_them(team):
    def rows(pk, before):
        return Conversation.objects.filter(pk=pk, updated_at__lt=before).select_related("owner")

    def values(pk, before, *, columns):
        return rows(pk, before).values_list(*columns)

    fetch_rows, fetch_values = compiled(rows), compiled(values)
    for name in ("冰朔", "肥猫"):
        key = team(name).conversations.create(memory={"名字": [name]}).pk, timezone.now()
        (ours,), (theirs,) = fetch_rows(*key), rows(*key)
        assert model_to_dict(ours) == model_to_dict(theirs)
        assert model_to_dict(ours.owner) == model_to_dict(theirs.owner)
        for columns in (("pk", "memory"), ("is_inbox", "updated_at", "owner__name")):
            assert fetch_values(*key, columns=columns) == list(values(*key, columns=columns))
    assert fetch_rows(ours.pk, ours.updated_at) == []


def test_inserted_rows_get_their_keys_and_read_back_whole(team):
    where = team("冰朔").conversations.create()
    rows = [
        Message(conversation=where, number=number, revision=number, text="'%s\"", card=card)
        for number, card in enumerate([None, {"kind": "卡"}])
    ]
    insert(*rows)
    stored = Message.objects.order_by("number")
    assert list(map(model_to_dict, rows)) == list(map(model_to_dict, stored))
    assert Message.objects.get(card__isnull=True) == rows[0]


def test_an_update_touches_only_what_matches(team):
    one, other = (team("冰朔").conversations.create() for _ in range(2))
    assert update(Conversation, {"id": one.pk, "clock": 1}, title="不该改") == 0
    assert update(Conversation, {"id": one.pk, "clock": 0}, memory={"a": 1}) == 1
    assert update(Conversation, {"id": other.pk}, unread=F("unread") + 2) == 1
    stored = Conversation.objects.order_by("unread").values_list("title", "memory", "unread")
    assert list(stored) == [("", {"a": 1}, 0), ("", {}, 2)]
