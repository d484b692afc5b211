import pytest

from approvals.models import Release, State
from audit.models import Door, Entry, Outcome
from conversations.messengers.models import MessengerChat, TeamGroup
from conversations.notices import tell
from integrations.models import Job
from intents.dialogue import thinking
from intents.dialogue.turn import Said, take_turn
from intents.doors.messengers.answering import OPEN_TO_GROUPS
from intents.doors.messengers.news import tell_groups
from intents.registry import OPERATIONS
from mindspace.models import Asset
from records.models import Ticket
from tests.messengers.test_talking import picture
from tests.standins import llm
from tests.support.doors import wait_until
from tests.support.messengers import GROUP, only

WORKING = {"level": 2, "environment": "production", "round": ""}


@pytest.fixture
def boss(bot):
    return bot.connect_group()


def test_until_a_group_is_connected_it_sees_nothing(bot):
    me = bot.bind("冰朔")
    for sentence in ("建个工单：目录页白屏", "查工单", "删掉工单1"):
        bot.deliver(me, sentence, GROUP)
    bot.deliver("stranger", "查工单", GROUP)
    bot.ask(me, "确认执行")
    assert Ticket.objects.get().deleted
    assert bot.service.to(GROUP) == []


def test_talk_that_is_not_for_the_bot_is_ignored(bot, boss):
    assert bot.deliver(boss, "建个工单：目录页白屏", GROUP, at_bot=False) == []


def test_only_a_manager_connects_or_disconnects(bot, visit):
    cat = bot.bind("肥猫", **WORKING)
    (refusal,) = bot.deliver(cat, "连接这个群", GROUP)
    assert refusal.to == cat and "权限不够" in refusal.text
    assert Entry.objects.get(operation="connect_group").outcome == Outcome.DENIED

    boss = bot.connect_group()
    assert "作者群" in visit("冰朔").read("/account")
    bot.deliver(cat, "断开这个群", GROUP)
    visit("肥猫").submit(f"/account/groups/{TeamGroup.objects.get().pk}/disconnect")
    assert TeamGroup.objects.exists()
    bot.ask(boss, "断开本群", GROUP)
    assert [each.to for each in bot.deliver(boss, "查工单", GROUP)] == [boss]


def test_a_ticket_is_shown_without_links_to_files_or_previews(bot, boss):
    sentence = "建个工单：白屏，见 https://example.com/sites/preview/frontend/secret"
    answer = bot.ask(boss, sentence, GROUP, picture=picture())
    assert answer.text.startswith("冰朔：") and "secret" not in answer.text
    assert [url.split("/", 3)[3] for url in answer.links.values()] == ["tickets/1"]
    assert Ticket.objects.get().files.count() == 1


def test_a_preview_s_link_goes_to_the_speaker_alone(bot, boss, site_repository):
    posts = bot.deliver(boss, "把 status-board 部署到预览站", GROUP)
    (shown,) = [each for each in posts if each.to == GROUP]
    assert [url.split("/", 3)[3] for url in shown.links.values()] == ["releases/1"]
    assert any("/sites/" in url for each in bot.service.to(boss) for url in each.links.values())


def test_a_bare_mention_is_greeted(bot, boss):
    assert "我在" in bot.ask(boss, "", GROUP).text


def test_only_the_speaker_can_confirm(bot, boss):
    other = bot.bind("肥猫", **WORKING | {"level": 3})
    bot.deliver(boss, "建个工单：目录页白屏", GROUP)
    bot.ask(boss, "删掉工单1", GROUP)
    bot.ask(other, "确认执行", GROUP)
    bot.ask("stranger", "确认执行", GROUP)
    assert not Ticket.objects.get().deleted
    bot.ask(boss, "确认执行", GROUP)
    assert Ticket.objects.get().deleted


@only("feishu")
def test_only_the_speaker_s_press_counts(bot, boss):
    other = bot.bind("肥猫", **WORKING | {"level": 3})
    bot.deliver(boss, "建个工单：目录页白屏", GROUP)
    question = bot.ask(boss, "删掉工单1", GROUP)
    (refusal,) = bot.after(bot.service.press, other, question, "确认执行")
    assert refusal.to == other and not Ticket.objects.get().deleted
    (done,) = bot.after(bot.service.press, boss, question, "确认执行")
    assert done.to == GROUP and Ticket.objects.get().deleted


@pytest.mark.parametrize("sentence", ["我今天做了哪些操作", "团队里都有谁", "我的进度"])
def test_private_matters_are_answered_in_private(bot, boss, sentence):
    posts = {each.to: each.text for each in bot.deliver(boss, sentence, GROUP)}
    assert posts.pop(GROUP) == "冰朔：这件事我私聊回复你了。"
    assert list(posts) == [boss]


def test_a_question_put_in_private_is_answered_there(bot, boss, team):
    team("小草莓", level=1, round="")
    bot.deliver(boss, "把小草莓升级为执行者", GROUP)
    bot.ask(boss, "确认执行")
    assert team("小草莓").level == 2


@pytest.mark.parametrize("then", ["取消", "查工单"])
def test_a_private_question_is_not_repeated_when_it_is_dropped(bot, boss, then):
    bot.deliver(boss, "把小草莓升级为执行者", GROUP)
    bot.deliver(boss, then, GROUP)
    assert "小草莓" in bot.service.to(boss)[-1].text
    assert not any("小草莓" in each.text for each in bot.service.to(GROUP))


def test_a_question_put_on_the_page_is_not_repeated_in_the_group(bot, boss, team):
    bot.ask(boss, "查工单", GROUP)
    chat = MessengerChat.objects.get(group=GROUP)
    take_turn(Said(team("冰朔"), chat.pk, Door.CHAT, "把小草莓升级为执行者"))
    bot.deliver(boss, "查工单", GROUP)
    assert "小草莓" in bot.service.to(boss)[-1].text
    assert not any("小草莓" in each.text for each in bot.service.to(GROUP))


def test_a_private_question_outlasts_the_model_s_late_answer(
    bot, boss, team, settings, monkeypatch
):
    settings.LLM_BASE_URL = "http://127.0.0.1/never-asked"
    monkeypatch.setattr(thinking, "think_aside", lambda turn: None)  # it is still thinking
    team("小草莓", level=1, round="")
    bot.deliver(boss, "讲讲太阳系的八大行星", GROUP)
    bot.deliver(boss, "把小草莓升级为执行者", GROUP)
    wait_until(lambda: bot.settle() or not Job.objects.exists())
    bot.ask(boss, "确认执行")
    assert team("小草莓").level == 2


def test_a_picture_sent_first_goes_onto_the_ticket_where_the_bot_says_to_go_on(bot, boss):
    posts = bot.deliver(boss, "", GROUP, picture=picture())
    (invitation,) = [each for each in posts if "一起放进去" in each.text]
    bot.ask(boss, "建个工单：目录页白屏", GROUP if invitation.to == GROUP else "")
    assert Ticket.objects.get().files.count() == 1


def test_a_file_that_is_not_found_names_no_others_in_the_group(bot, boss, settings):
    bot.deliver(boss, "", picture=picture())
    own = Asset.objects.get().name
    with llm.Model() as model:
        settings.LLM_BASE_URL = f"{model.url}/v1"
        settings.LLM_API_KEY, settings.LLM_MODEL, settings.LLM_TIMEOUT = llm.KEY, llm.MODEL, 60
        model.will(llm.calling("create_ticket", title="窗帘坏了", files=["窗帘.pdf"]))
        bot.deliver(boss, "讲讲太阳系的八大行星", GROUP)
        wait_until(lambda: bot.settle() or not Job.objects.exists())
    bot.deliver(boss, "是", GROUP)
    assert [each.to for each in bot.service.posts if f"这里有：{own}" in each.text] == [boss]


def test_practice_and_notices_stay_out_of_the_group(bot, boss, team):
    learner = bot.bind("小草莓", level=1, round="")
    bot.deliver(learner, "建个工单：悄悄练习", GROUP)
    bot.after(tell, team("冰朔"), "悄悄通知")
    bot.after(tell_groups)
    assert not any("悄悄" in each.text for each in bot.service.to(GROUP))


def test_every_read_that_a_group_may_see_is_open_to_level_0(team):
    reads = [
        each for name, each in OPERATIONS.items() if name in OPEN_TO_GROUPS and not each.writes
    ]
    assert reads and all(each.is_open_to(team("小草莓", level=0)) for each in reads)


def test_news_comes_once_and_leaves_out_what_the_group_saw(bot, boss, team):
    bot.ask(boss, "建个工单：群里提的", GROUP)
    bot.ask(boss, "建个工单：私下提的")
    bot.ask(boss, "把1号工单关了")
    module = team("肥猫").modules.get(name="frontend")
    Release.objects.create(
        kind="production",
        module=module,
        folder="frontend",
        requester=team("肥猫"),
        state=State.PUBLISHED,
    )
    (news,) = bot.after(tell_groups)
    assert news.to == GROUP
    assert [line.removesuffix(" 打开") for line in news.text.splitlines()] == [
        "新建了工单 #2「私下提的」",
        "关闭了工单 #1「群里提的」",
        "frontend 的上线（发布 1）已经生效。",
    ]
    assert bot.after(tell_groups) == []
