from io import BytesIO

from django.contrib.sessions.models import Session

from accounts.links import issue_link
from accounts.models import KeptAnswer, Link, Token
from audit.origin import the_system
from intents.models import Confirmation
from mindspace import orphans, storage
from mindspace.tasks import sweep_files
from tests.autonomy.signs import repairs


def test_only_what_has_expired_is_cleared(manager, visit, team, clock):
    def leave_one_of_each(key):
        issue_link(the_system(), Link.Purpose.INVITE, team("肥猫"))
        manager.post("/api/tickets/create", json={"title": "一"}, headers={"Idempotency-Key": key})
        return visit("冰朔")

    leave_one_of_each("old")
    assert manager.run("delete_ticket", ticket=1).json()["confirmToken"]
    clock.skip(days=31)
    browser = leave_one_of_each("new")
    clock.rounds(3)
    assert repairs("clear_tokens") == [("clear_tokens", 4, 0)]
    counts = [model.objects.count() for model in (Session, Link, KeptAnswer, Token, Confirmation)]
    assert counts == [1, 1, 1, 1, 0] and browser.is_signed_in


def test_an_orphaned_file_is_cleared(team, store, clock, monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr(orphans, "_try_to_delete", lambda keys: None)
        with orphans.provisional(["assets/half"]):
            storage.put("assets/half", BytesIO(b"half"))
    assert (store / "assets/half").exists()
    clock.skip(hours=2)
    sweep_files()
    assert repairs("sweep_files") == [("sweep_files", 1, 0)]
    assert not (store / "assets/half").exists()
