import random
import re

import pytest

from accounts.models import Module
from audit.models import Door
from intents.dialogue.turn import Said, take_turn
from intents.models import Confirmation
from tests.intents.scenery import set_up_releases


@pytest.fixture
def asked(boss, written):
    answer = boss.say("删掉工单2")
    assert (answer["status"], answer["success"], written()) == ("confirm", False, [])
    return answer


def test_it_shows_what_would_happen_and_works_once(boss, written, asked):
    assert "封面模糊" in asked["reply"]
    assert boss.say("确认执行")["status"] == "done"
    assert boss.say("确认执行")["status"] == "chat"
    assert written() == ["delete_ticket"]


@pytest.mark.parametrize(
    "other",
    [
        *["好", "嗯", "ok", "是", "确认", "取消", "我的进度", "确认执行吗？", "确认部署 frontend"],
        *["我不想现在就确认执行", "先别急着确认执行", "不要，我还没说确认执行"],
    ],
)
def test_any_other_message_confirms_nothing_and_ends_it(boss, written, asked, other):
    assert "删工单" in boss.say(other)["reply"]
    boss.say("确认执行")
    assert written() == []
    assert not Confirmation.objects.exists()


def test_it_lapses_after_five_minutes(boss, written, asked, let_pass):
    let_pass(seconds=301)
    assert "五分钟" in boss.say("确认执行")["reply"]
    assert written() == []


def test_it_belongs_to_its_conversation(boss, written, asked):
    its, boss.conversation = boss.conversation, None
    boss.say("确认执行")
    assert written() == []
    boss.conversation = its
    assert boss.say("确认执行")["status"] == "done"


def test_it_belongs_to_its_developer(boss, api, written, asked):
    other = api("肥猫", level=3, environment="production")
    body = {"text": "确认执行", "conversationId": boss.conversation}
    assert other.post("/api/chat", json=body).status_code == 404
    assert written() == []


def test_it_belongs_to_its_environment(boss, written):
    boss.say("回沙箱")
    boss.say("发个广播：只是练习")
    boss.data("switch_environment", environment="production")
    assert boss.say("确认执行")["status"] == "failed"
    assert "create_broadcast" not in written()


def test_it_belongs_to_the_facts_that_it_showed(boss, written, asked):
    boss.data("update_ticket", ticket=2, title="现在很重要")
    assert boss.say("确认执行")["status"] == "failed"
    assert written() == ["update_ticket"]


def test_the_level_is_checked_again(boss, team, written, asked):
    team("冰朔", level=2)
    assert boss.say("确认执行")["status"] == "denied"
    assert written() == []


def test_an_old_cards_button_does_not_confirm_a_newer_request(visit, written):
    with visit("冰朔").tab() as tab:
        (old,) = re.findall('data-subject="(.+?)"', tab.say("删掉工单1"))
        tab.say("删掉工单2")
        assert "失效" in tab.say("确认执行", button=old)
    assert written() == []


@pytest.mark.parametrize(
    ("consent", "runs"),
    [
        ("确认执行", True),
        ("确认部署 status-board", True),
        ("确认部署ＳＴＡＴＵＳ－ＢＯＡＲＤ。", True),
        ("确认部署 frontend", False),
        ("不要确认部署 status-board", False),
    ],
)
def test_a_deploy_is_confirmed_by_its_own_name_too(executor, written, tip, consent, runs):
    set_up_releases(Module.objects.get(name="status-board"), tip, with_request=False)
    assert tip[:7] in executor.say("部署到正式站")["reply"]
    executor.say(consent)
    assert written() == ["deploy_to_production"] * runs


def test_an_approving_word_about_the_preview_is_still_a_yes(executor, tip):
    set_up_releases(Module.objects.get(name="status-board"), tip, with_request=True)
    answer = executor.say("预览没问题")
    assert (answer["operation"], answer["status"]) == ("confirm_preview", "done")


def test_in_any_conversation_a_dangerous_order_runs_only_straight_after_it_was_shown(
    boss, team, settings
):
    settings.WRITES_PER_MINUTE = 1000
    sentences = [
        *[
            "发个广播：今晚停机",
            "发个广播",
            "删掉工单",
            "把它删了",
            "建个工单：白屏",
            "通知肥喵：开会",
        ],
        *["删掉工单2，然后删掉工单3", "看看所有工单", "第一个", "#1", "是", "好", "取消", "回沙箱"],
        *["切到正式环境", "那个页面你给弄一下", *["确认执行"] * 4],
    ]
    conversation, shown, runs = None, None, 0
    for text in random.Random(1).choices(sentences, k=400):
        turn = take_turn(Said(team("冰朔"), conversation, Door.CHAT, text))
        assert any(reply.status for reply in turn.messages[1:])
        asking = None
        for reply, _ in turn.outcomes:
            order = (reply.operation, reply.arguments)
            if reply.status == "done" and reply.operation in ("create_broadcast", "delete_ticket"):
                assert (text, order) == ("确认执行", shown)
                runs += 1
            asking = order if reply.status == "confirm" else None
        conversation, shown = turn.conversation.pk, asking
    assert runs > 3
