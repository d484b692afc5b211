"""Learned wordings, through the chat and the managers' admin."""

import pytest

from audit.models import Entry
from autonomy.models import Wording
from tests.support.doors import text_of
from tests.support.state import notices_of
from understanding.types import Reading

ADMIN = "/admin/autonomy/wording/"
MUTTER = "老规矩走起"
AGENTS = Reading("query_agents")
URGENT = Reading("update_ticket", {"ticket": 2, "priority": "P0"})
REPORT = Reading("submit_syslog", {"content": "例行巡查"})


@pytest.fixture
def act(visit):
    """`act("forget")` has a manager do that to every wording."""
    browser = visit("冰朔")

    def on_all(action):
        chosen = list(Wording.objects.values_list("pk", flat=True))
        return text_of(browser.submit(ADMIN, action=action, _selected_action=chosen).text)

    return on_all


@pytest.fixture
def teach(guessing):
    def pick(caller, sentence, reading):
        guessing(sentence, reading)
        assert caller.say(sentence)["status"] == "ask"
        return caller.say("是")

    return pick


def test_a_read_is_learned_at_once_and_for_that_person_only(boss, executor, teach, act):
    assert "记住了" in teach(executor, MUTTER, AGENTS)["reply"]
    for sentence in (MUTTER, "老规矩　走起！"):
        assert executor.say(sentence)["operation"] == "query_agents"
    assert boss.say(MUTTER)["status"] == "ask"
    act("accept_for_everyone")
    boss.say("取消")
    assert boss.say(MUTTER)["operation"] == "query_agents"
    act("forget")
    assert executor.say(MUTTER)["status"] == "ask"
    audited = Entry.objects.filter(operation__endswith="_wording").order_by("id")
    assert [each.operation for each in audited] == [
        f"{verb}_wording" for verb in ("learn", "accept", "forget")
    ]


def test_a_wording_is_known_however_it_is_typed(boss, teach, act):
    teach(boss, "把#2改成P0了", URGENT)
    teach(boss, "把＃２改成Ｐ０了", URGENT)
    act("accept_for_speaker")
    assert boss.say("把＃２改成Ｐ０了")["arguments"] == {"ticket": 2, "priority": "P0"}


def test_a_write_is_only_proposed_until_a_manager_accepts_it(boss, executor, teach, act, written):
    teach(executor, MUTTER, REPORT)
    teach(executor, MUTTER, REPORT)
    assert len(written()) == 2 and Wording.objects.count() == 1
    assert sum(MUTTER in notice for notice in notices_of("冰朔")) == 1
    assert "例行巡查" in act("accept_for_speaker")
    assert executor.say(MUTTER)["status"] == "done"
    assert boss.say(MUTTER)["status"] == "ask" and len(written()) == 3


def test_a_learned_write_still_passes_the_gate(boss, executor, teach, act, written):
    sentence = f"2号{MUTTER}"
    teach(boss, sentence, Reading("delete_ticket", {"ticket": 2}))
    boss.say("取消")
    act("accept_for_everyone")
    assert executor.say(sentence)["status"] == "denied"
    assert boss.say(sentence)["status"] == "confirm" and written() == []


@pytest.mark.parametrize("sentence", ["老规矩走起吗", "老规矩走起？"])
def test_no_write_is_learned_for_a_question(boss, teach, sentence):
    teach(boss, sentence, REPORT)
    assert not Wording.objects.exists()


@pytest.mark.parametrize("sentence", ["不要把#2关了", "#2关了吗", "先别写日志", "老规矩走起？"])
def test_no_stored_wording_overrides_one(boss, teach, act, written, sentence):
    teach(boss, MUTTER, REPORT)
    act("accept_for_everyone")
    Wording.objects.update(key=sentence.replace("？", "?"))
    boss.say(sentence)
    assert written() == ["submit_syslog"]


def test_a_reading_that_leaned_on_the_conversation_is_not_learned(boss, teach):
    boss.say("看看#2")
    assert teach(boss, "把它改成P0了", URGENT)["arguments"] == URGENT.arguments
    assert not Wording.objects.exists()


def test_a_sentence_has_one_meaning_for_everyone(boss, executor, teach, act):
    teach(boss, MUTTER, AGENTS)
    teach(executor, MUTTER, REPORT)
    assert "请先删掉它" in act("accept_for_everyone")
    assert not Wording.objects.filter(reach="everyone").exists()


def test_managers_see_the_commonest_sentences_not_understood(boss, executor, visit, guessing):
    for text in ("<b>咕噜</b>", "呼啦呼啦", "呼啦 呼啦。"):
        guessing(text)
    for caller, text in [
        (boss, "<b>咕噜</b>"),
        (boss, "呼啦呼啦"),
        (executor, "呼啦 呼啦。"),
        (boss, "你好"),
        (boss, "不要把#2关了"),
        (boss, "夜色" * 60),
    ]:
        caller.say(text)
    page = visit("冰朔").read(f"{ADMIN}misses/")
    assert page.index("呼啦 呼啦。 2 2") < page.index("<b>咕噜</b> 1 1")
    assert not any(word in page for word in ("你好", "#2", "夜色"))
    assert visit("小草莓").get(f"{ADMIN}misses/").status_code == 403
