"""The real listeners and clients, in the test's process, against the stand-ins."""

import pytest

from accounts.actor import acting
from audit.models import Door
from conversations.messengers.bindings import issue_code
from integrations.messengers import connection
from intents.doors.messengers.intake import listening
from tests.standins.dingtalk import DingTalk
from tests.standins.feishu import Feishu
from tests.support.doors import wait_until
from tests.support.outbox import run_jobs

GROUP = "group_1"
STANDINS = {"feishu": Feishu, "dingtalk": DingTalk}


class Bot:
    """The bot as people meet it. A person's id in the messenger is their number."""

    def __init__(self, service, team):
        self.service, self.team = service, team

    def settle(self, rounds=0):
        wait_until(lambda: not self.service.unanswered)
        run_jobs(rounds)

    def after(self, act, *arguments, **options):
        """What the bot posts, anywhere, because of `act`."""
        before = len(self.service.posts)
        act(*arguments, **options)
        self.settle()
        return self.service.posts[before:]

    def deliver(self, person, text="", group="", **options):
        return self.after(self.service.say, person, text, group, **options)

    def ask(self, person, text="", group="", **options):
        """The one answer, which must come where the person spoke."""
        posts = self.deliver(person, text, group, **options)
        (answer,) = [post for post in posts if post.to in (person, group)]
        assert answer.to == (group or person), answer
        return answer

    def bind(self, name, **values):
        developer = self.team(name, **values)
        code = issue_code(acting(developer, Door.PAGE))
        assert "绑定好了" in self.ask(developer.number, f"绑定 {code}").text
        return developer.number

    def connect_group(self):
        manager = self.bind("冰朔")
        assert "连上光湖了" in self.ask(manager, "连接这个群", GROUP).text
        return manager


@pytest.fixture(params=STANDINS)
def messenger(request, settings):
    """Each stand-in in turn, set up but not yet listened to."""
    with STANDINS[request.param]() as service:
        for name, value in service.settings.items():
            setattr(settings, name, value)
        yield service


@pytest.fixture
def bot(messenger, team, monkeypatch):
    monkeypatch.setattr(connection, "MOMENT", 0.05)
    monkeypatch.setattr(connection, "FIRST_WAIT", 0.01)
    with listening():
        wait_until(lambda: messenger.connections)
        yield Bot(messenger, team)


def only(kind):
    return pytest.mark.parametrize("messenger", [kind], indirect=True)
