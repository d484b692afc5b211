import pytest

from accounts.actor import acting
from audit.models import Door
from conversations.addresses import set_address
from conversations.notices import tell
from integrations.models import Job
from tests.standins.mail import USER
from tests.support.outbox import run_jobs


@pytest.fixture
def person(team, mail_server):
    person = team("桔子")
    set_address(acting(person, Door.PAGE), "juzi@team.example")
    run_jobs()
    mail_server.received.clear()
    return person


def test_a_notice_arrives_whole_and_its_text_makes_no_header(person, mail_server, settings):
    text = "有一条广播\rBcc: other@team.example\n" + "长" * 5000
    tell(person, text, link="/logs/broadcasts")
    run_jobs()

    [mail] = mail_server.received
    assert mail.recipients == ["juzi@team.example"]
    assert mail["From"] == f"铸渊 <{USER}>"
    assert mail["Subject"].strip() == "【光湖】有一条广播 Bcc: other@team.example"
    lines = mail.get_content().splitlines()
    assert lines[-2:] == ["长" * 5000, f"{settings.PUBLIC_URL}/logs/broadcasts"]


def test_a_broadcast_arrives_with_its_words_unless_it_is_practice(person, mail_server, api):
    for environment in ("preview", "production"):
        manager = api("冰朔", environment=environment)
        manager.data("create_broadcast", title="停机", content=f"来自 {environment}")
    run_jobs()
    [mail] = mail_server.received
    assert mail.get_content().splitlines()[:3] == [
        "【光湖】桔子：冰朔发来一条广播。",
        "停机",
        "来自 production",
    ]


def test_a_burst_is_one_mail(person, mail_server):
    for number in range(3):
        tell(person, f"第 {number} 件事")
    run_jobs()
    [mail] = mail_server.received
    assert mail["Subject"] == "【光湖】第 0 件事（共 3 条）"


def test_try_later_is_obeyed(person, mail_server):
    mail_server.refusals = ["450 greylisted"]
    tell(person, "今晚停机")
    run_jobs()
    assert mail_server.received == []
    run_jobs(rounds=1)
    assert len(mail_server.received) == 1


def test_an_unknown_mailbox_is_parked_with_the_reason(person, mail_server):
    mail_server.refusals = ["550 no such user"]
    tell(person, "今晚停机")
    run_jobs(rounds=3)
    assert "（550）：no such user" in Job.objects.get(state=Job.State.PARKED).reason
    assert mail_server.received == []


def test_a_repeat_after_a_lost_answer_has_the_same_message_id(person, mail_server):
    mail_server.hang_up = 1
    tell(person, "今晚停机")
    run_jobs(rounds=1)
    first, second = mail_server.received
    assert first["Message-ID"] == second["Message-ID"]


def test_nothing_is_sent_in_the_clear_when_encryption_was_asked_for(person, mail_server, settings):
    settings.EMAIL_USE_TLS = True
    tell(person, "今晚停机")
    run_jobs()
    assert "GUANGHU_EMAIL_SECURITY" in Job.objects.get().reason
    assert mail_server.received == []


@pytest.mark.parametrize("like_qq", [False, True])
def test_a_wrong_password_is_named_and_not_tried_again(person, mail_server, settings, like_qq):
    mail_server.like_qq, settings.EMAIL_HOST_PASSWORD = like_qq, "the-login-password"
    tell(person, "今晚停机")
    run_jobs()

    reason = Job.objects.get(state=Job.State.PARKED).reason
    assert "要填授权码" in reason
    assert ("请使用授权码登录" in reason) == like_qq
