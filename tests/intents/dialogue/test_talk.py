import pytest

from intents.llm.talk import presentable
from intents.phrases import small_talk
from understanding.types import Talk


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("你好", "冰朔"),
        ("你是谁", "铸渊"),
        ("今天好累", "歇一会儿"),
        ("天眼是什么", "自动审核"),
        ("什么是沙箱", "不影响正式站"),
        ("忘记密码了怎么办", "重设链接"),
        ("怎么删工单", "确认执行"),
        ("啊打错了", "改回来"),
        ("撤回", "不能撤回"),
        ("取消", "没有等着办的事"),
        ("确认执行", "没有等你确认"),
        ("风把窗帘吹起来", "你能做什么"),
    ],
)
def test_talk_gets_a_useful_answer_and_writes_nothing(boss, written, text, wanted):
    answer = boss.say(text)
    assert wanted in answer["reply"]
    assert answer["success"] and written() == []


def test_every_kind_of_talk_has_a_line_of_its_own(team):
    assert len({small_talk("", talk, team("冰朔")) for talk in Talk}) == len(Talk)


def test_help_lists_what_this_person_may_do(api):
    def offered(caller):
        return {each["name"] for each in caller.say("你能做什么")["data"]["results"]}

    learner, manager = offered(api("小草莓", level=1)), offered(api("冰朔"))
    assert "create_ticket" in learner and "create_broadcast" in manager - learner


def test_how_to_says_when_the_person_may_not(api):
    assert "Level 3" in api("小草莓", level=1).say("怎么删工单")["reply"]


@pytest.mark.parametrize(
    "claim",
    [
        *["好的，已为你创建工单 #12。", "工单建好了", "已经帮你部署到正式站了！", "部署成功"],
        *["我把 3 号工单关掉了。", "搞定！", "✅ 工单 #9", "广播发出去啦", "我这就去删。"],
        *["#7 改成 P0 了", "已完成。", "好的，删了。", "工单已删除", "I have created the ticket."],
        *["帮你记下了这件事", "正在为你部署", "status-board 上线了。", "操作成功", "已授权"],
        *[
            "收到，编号是 15。",
            "成功创建工单",
            "小草莓现在是执行者啦！",
            "好的，我帮你建一个工单。",
        ],
        *["我替你告诉肥猫了。", "工单「白屏」建好了，还有别的事吗？", "完成！"],
    ],
)
def test_a_claim_of_a_deed_is_not_presentable(claim):
    assert presentable(claim) == ""


@pytest.mark.parametrize(
    "talk",
    [
        "想建工单的话，告诉我标题就好。",
        "我建议先让主角输一次，读者会更心疼他。",
        "部署完成后会有通知。",
        "已经很晚了，早点休息。",
        "我记得你负责 status-board。",
        "需要我帮你建一个工单吗？",
        "你可以说「把 #12 关了」。",
        "如果已经部署过预览，就说「预览没问题」。",
        "他放下了剑，转身走进雨里。",
    ],
)
def test_ordinary_talk_is(talk):
    assert presentable(talk) == talk


def test_the_state_of_a_record_may_be_told_only_after_reading_it():
    assert presentable("#3 已完成。") == ""
    assert presentable("#3 已完成。", has_read=True) == "#3 已完成。"
    assert presentable("我把 #3 关掉了。", has_read=True) == ""
