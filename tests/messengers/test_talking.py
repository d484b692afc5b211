import io
import itertools
import json

import pytest
from PIL import Image

from audit.models import Entry
from audit.origin import the_system
from conversations.messages import post
from conversations.messengers.models import Binding, MessengerChat
from conversations.models import Message
from conversations.notices import tell, tell_outside
from integrations.models import Job
from intents.doors.messengers import files
from mindspace import facade
from mindspace.models import Asset, Package, Publication
from records.models import Ticket
from tests.standins import llm
from tests.standins.server import Fault
from tests.support.doors import wait_until
from tests.support.messengers import GROUP, only

BANNER = "⚠️ 预览环境"


def picture():
    content = io.BytesIO()
    Image.new("RGB", (40, 30), "teal").save(content, "JPEG")
    return content.getvalue()


@pytest.fixture
def me(bot):
    return bot.bind("冰朔")


def test_a_private_message_is_a_turn_through_its_own_door(bot, me, settings):
    answer = bot.ask(me, "建个工单：目录页白屏")

    assert answer.links["#1 目录页白屏"] == f"{settings.PUBLIC_URL}/tickets/1"
    assert "待处理" in answer.text and BANNER not in answer.text
    entry = Entry.objects.get(operation="create_ticket")
    assert (entry.actor, entry.door) == (me, bot.service.key)
    assert entry.sentence == "建个工单：目录页白屏"
    assert not Job.objects.exists()


def test_a_list_is_a_line_for_each_ticket(bot, me):
    bot.ask(me, "建个工单：目录页白屏")
    bot.ask(me, "建个工单：稿费算错")
    lines = bot.ask(me, "查工单").text.splitlines()
    assert sum("待处理" in line and line.startswith("#") for line in lines) == 2


def test_a_file_s_name_leads_to_its_page(bot, me):
    bot.ask(me, file=("报错.txt", b"trace"))
    assert bot.ask(me, "这次对话里有哪些文件").links["报错.txt"].endswith(Asset.objects.get().pk)


def test_the_gate_the_sandbox_and_the_limit_hold(bot, settings):
    settings.WRITES_PER_MINUTE = 1
    learner = bot.bind("小草莓", level=1, round="")
    texts = [
        bot.ask(learner, sentence).text
        for sentence in ("建个工单：练习", "删掉工单1", "建个工单：再练习", "你好")
    ]
    assert all(text.startswith(BANNER) for text in texts)
    assert "权限不够" in texts[1] and "太快" in texts[2]
    assert Ticket.objects.get().sandbox


def test_a_dangerous_order_shows_its_facts_and_waits(bot, me):
    bot.ask(me, "建个工单：目录页白屏")
    question = bot.ask(me, "删掉工单1")
    assert "目录页白屏" in question.text and "确认执行" in question.text
    assert not Ticket.objects.get().deleted
    bot.ask(me, "确认执行")
    assert Ticket.objects.get().deleted


@only("feishu")
def test_a_button_answers_only_its_own_card(bot, me):
    bot.ask(me, "建个工单：目录页白屏")
    bot.ask(me, "建个工单：稿费算错")
    old = bot.ask(me, "删掉工单1")
    bot.ask(me, "删掉工单2")
    assert "失效" in bot.after(bot.service.press, me, old, "确认执行")[0].text
    bot.after(bot.service.press, me, bot.ask(me, "删掉工单2"), "确认执行")
    assert [each.pk for each in Ticket.objects.filter(deleted=True)] == [2]


def test_a_late_yes_does_not_confirm_a_later_question(bot, me):
    bot.ask(me, "建个工单：目录页白屏")
    earlier = bot.service.now()
    bot.ask(me, "删掉工单1")
    assert "来晚了" in bot.ask(me, "确认执行", sent=earlier).text
    assert not Ticket.objects.get().deleted


def test_a_picture_in_the_message_goes_onto_the_ticket(bot, me):
    answer = bot.ask(me, "建个工单：目录页白屏", picture=picture())
    attached = Ticket.objects.get().files.get()
    assert attached.is_picture and attached.name.endswith(".jpg") and attached.name in answer.text
    assert Package.objects.get().conversation_id == MessengerChat.objects.get().pk


def test_files_sent_first_go_onto_the_next_ticket(bot, me):
    assert "收到" in bot.ask(me, picture=picture()).text
    assert "报错.txt" in bot.ask(me, file=("报错.txt", b'{"code": 500}')).text
    bot.ask(me, "建个工单：目录页白屏")
    assert Ticket.objects.get().files.count() == 2


def test_a_corrected_page_keeps_its_url(bot, me):
    for content in (b"old", b"new"):
        bot.ask(me, file=("人物表.html", content))
        bot.deliver(me, "把 人物表.html 公开发布")
        bot.deliver(me, "确认执行")
    assert Publication.objects.get().version.number == 2


def test_an_upload_is_no_version_of_another_conversation_s_report(bot, me, team):
    report = facade.save(the_system(), team("冰朔"), "other", "周报.html", b"report")
    facade.publish(the_system(), team("冰朔"), report.page_id, 1)
    bot.ask(me, file=("周报.html", b"something else"))
    assert Asset.objects.get(pk=report.asset_id).current.number == 1


@pytest.mark.parametrize(
    ("sent", "why"),
    [
        ({"file": ("录屏.mp4", bytes(files.MIB + 1))}, "最多收 1 MiB"),
        ({"file": ("空.txt", b"")}, "空文件"),
        ({"picture": b"not a picture"}, "打不开"),
    ],
)
def test_a_file_that_is_not_kept_is_named(bot, me, monkeypatch, sent, why):
    monkeypatch.setattr(files, "LARGEST", files.MIB)
    assert why in bot.ask(me, **sent).text
    assert not Asset.objects.exists()


def test_a_newcomer_s_file_is_refused_as_on_the_page(bot):
    assert "没有收下" in bot.ask(bot.bind("小草莓"), picture=picture()).text
    assert not bot.service.received("GET", "resources|oss")


@pytest.mark.parametrize(("failures", "attached"), [(2, 1), (None, 0)])
def test_a_failing_download_is_retried_and_then_named(bot, me, failures, attached):
    bot.service.fail(Fault(503), "GET", "resources|oss", times=failures)
    bot.service.say(me, "建个工单：目录页白屏", picture=picture())
    bot.settle(rounds=5)
    assert Ticket.objects.get().files.count() == attached
    assert any("没有收下" in each.text for each in bot.service.posts) == (not attached)


@pytest.mark.parametrize("kind", ["sticker", "audio", "something_new"])
def test_what_cannot_be_read_gets_a_short_answer(bot, me, kind):
    (answer,) = bot.after(bot.service.message, me, kind, {"file_key": "k", "duration": 2000})
    assert "看不懂" in answer.text


@only("dingtalk")
def test_a_voice_note_is_heard_by_its_transcript(bot, me):
    bot.after(bot.service.message, me, "audio", {"recognition": "建个工单：目录页白屏"})
    assert Ticket.objects.get().title == "目录页白屏"


@only("dingtalk")
def test_a_quoted_file_comes_along(bot, me):
    file = {"downloadCode": bot.service.hold(b"trace"), "fileName": "报错.txt"}
    quoting = {"content": "建个工单：白屏", "repliedMsg": {"msgType": "file", "content": file}}
    bot.after(bot.service.message, me, "text", quoting)
    assert Ticket.objects.get().files.get().name == "报错.txt"


@only("dingtalk")
@pytest.mark.parametrize("is_file", [True, False])
def test_a_quote_that_comes_as_a_string_does_not_lose_the_message(bot, me, is_file):
    file = json.dumps({"downloadCode": bot.service.hold(b"trace"), "fileName": "报错.txt"})
    quoted = {"msgType": "file" if is_file else "text", "content": file if is_file else "打不开"}
    bot.after(bot.service.message, me, "text", {"content": "建个工单：白屏", "repliedMsg": quoted})
    assert Ticket.objects.get().files.count() == is_file


@only("feishu")
def test_someone_mentioned_is_known_by_their_link_and_not_their_nickname(bot, me):
    cat = bot.bind("肥猫")
    bot.ask(me, "建个工单：@_user_1 说目录页白屏", others=[(cat, "桔子")])
    assert Message.objects.get(speaker__isnull=False).text == "建个工单：@肥猫 说目录页白屏"


def test_odd_and_overlong_text_is_answered(bot, me):
    assert "最多 20,000 个字" in bot.ask(me, "长" * 20_001).text
    bot.ask(me, "建个工单：半个\ud83d表情\0")
    assert Ticket.objects.get().title == "半个\ufffd表情\ufffd"


def test_a_notice_comes_in_private_with_its_link(bot, me, team, settings):
    (notice,) = bot.after(tell, team("冰朔"), "有一个发布等你授权。", link="/releases/7")
    assert (notice.to, notice.buttons) == (me, {})
    assert notice.links == {"打开": f"{settings.PUBLIC_URL}/releases/7"}


def test_what_follows_later_from_a_sentence_comes_once(bot, me, team):
    bot.ask(me, "你好")

    def announce():
        post(MessengerChat.objects.get().conversation, "上线完成。")
        tell_outside(team("冰朔"), "上线完成。", "/releases/7")

    assert [each.text for each in bot.after(announce)] == ["上线完成。"]


def test_two_outcomes_in_the_same_words_both_come(bot, me):
    bot.ask(me, "你好")
    chat = MessengerChat.objects.get()
    posts = bot.after(lambda: [post(chat.conversation, "导出好了。") for _ in range(2)])
    assert [each.text for each in posts] == ["导出好了。"] * 2


def test_a_long_notice_comes_whole_and_each_part_once(bot, me, team, monkeypatch):
    def second_fails(request):
        return Fault(503) if len(bot.service.posts) == 1 and next(tries) == 0 else None

    tries = itertools.count()
    monkeypatch.setattr(bot.service, "fault_for", second_fails)
    tell(team("冰朔"), "😀" * 4000 + "\n行" * 100)
    bot.service.posts.clear()
    bot.settle(rounds=3)
    text = "".join(each.text for each in bot.service.posts)
    assert (text.count("😀"), text.count("行")) == (4000, 100)


def test_a_person_who_cannot_be_reached_is_told_on_the_page(bot, me, team, visit):
    bot.service.unreachable.add(me)
    bot.after(tell, team("冰朔"), "一")
    bot.after(tell, team("冰朔"), "二")
    assert "范围" in visit("冰朔").read("/account")
    assert Message.objects.filter(text__contains="没能发到").count() == 1

    bot.service.unreachable.clear()
    bot.ask(me, "你好")
    assert not Binding.objects.get().trouble


def test_the_model_s_answer_follows_in_private(bot, settings):
    me = bot.connect_group()
    with llm.Model() as model:
        settings.LLM_BASE_URL = f"{model.url}/v1"
        settings.LLM_API_KEY, settings.LLM_MODEL, settings.LLM_TIMEOUT = llm.KEY, llm.MODEL, 60
        model.will("水星离太阳最近。")
        bot.deliver(me, "讲讲太阳系的八大行星", GROUP)
        wait_until(lambda: bot.settle() or not Job.objects.exists())
    assert [each.to for each in bot.service.posts if "水星" in each.text] == [me]
