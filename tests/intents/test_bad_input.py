"""Bad input gets a Chinese sentence that names the cause, and changes nothing."""

import json

import pytest

from conversations.models import Message
from intents.registry import OPERATIONS
from tests.intents.expectations import ROWS
from tests.support.doors import PATIENCE, refusal
from tests.support.state import whole_state


@pytest.fixture(autouse=True)
def nothing_changes(manager):
    manager.data("create_ticket", title="白屏")
    before = whole_state()
    yield
    assert whole_state() == before


@pytest.mark.parametrize(
    ("operation", "arguments", "status", "named"),
    [
        ("create_ticket", {}, 400, "缺少标题"),
        ("create_ticket", {"title": " \u3000\n"}, 400, "不能是空的"),
        ("create_ticket", {"title": "\u200b \ufeff"}, 400, "不能是空的"),
        ("update_ticket", {"ticket": 1, "title": "长" * 201}, 400, "最多 200"),
        ("create_ticket", {"title": 7}, 400, "文字"),
        ("create_ticket", {"title": "a\0b"}, 400, "空字符"),
        ("create_ticket", {"title": "a", "priority": "P9"}, 400, "P0、P1、P2、P3"),
        ("create_ticket", {"title": "a", "module": "status-bord"}, 404, "status-board"),
        ("create_ticket", {"titel": "a"}, 400, "title"),
        ("submit_syslog", {"content": "长" * 20_001}, 400, "20000"),
        ("submit_syslog", {"content": "a", "type": "Bug修"}, 400, "最接近的是「Bug修复」"),
        ("submit_receipt", {"content": "a", "instruction_id": "那条"}, 400, "ZY-"),
        ("update_ticket", {"ticket": 1}, 400, "哪一项"),
        ("update_ticket", {"ticket": 2, "priority": "P0"}, 404, "最接近的是工单 #1"),
        ("update_ticket", {"ticket": 1, "status": "完成"}, 400, "最接近的是「已完成」"),
        ("update_ticket", {"ticket": 1, "priority": "P0", "assignee": "肥喵"}, 404, "肥猫"),
        ("update_ticket", {"ticket": True, "priority": "P0"}, 400, "整数"),
        ("delete_ticket", {"ticket": 10**30}, 400, "不能大于"),
        ("update_agent", {"agent_id": "AG-SY-1X", "status": "暂停"}, 404, "霜砚"),
        ("set_permission_level", {"dev_id": "DEV-005", "level": 4}, 400, "不能大于 3"),
        ("switch_environment", {"environment": "prod"}, 400, "production"),
        ("create_tiket", {}, 404, "create_ticket"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_a_bad_argument(manager, operation, arguments, status, named):
    assert named in refusal(manager.run(operation, **arguments), status)


def test_no_argument_of_any_operation_takes_a_value_of_the_wrong_shape(manager, settings):
    settings.WRITES_PER_MINUTE = 100
    for name, arguments in {row.operation: row.arguments for row in ROWS}.items():
        for argument in arguments if name in OPERATIONS else ():
            refusal(manager.run(name, **arguments | {argument: [{"a": 1}]}), 400)


@pytest.mark.parametrize("path", ["/api/tickets/create", "/api/chat"])
def test_a_bad_body(manager, path):
    for body, status, named in [
        (b"", 400, "缺少"),
        (b'{"title": ', 400, "JSON"),
        (b"title=a", 400, "JSON"),
        (b"[]", 400, "对象"),
        (b'{"title": "\\ud800"}', 400, "JSON"),
        ('{"title": "白屏"}'.encode("gbk"), 400, "JSON"),
        (b"[" * 100_000, 400, "JSON"),
        (b" " * 2**20 + b"{}", 413, "1 MiB"),
    ]:
        assert named in refusal(manager.post(path, content=body), status)


BAD_MESSAGES = [
    ("", "空"),
    (" \u3000\n", "空"),
    ("长" * 20_001, "20,000"),
    ("a\0", "字符"),
    (7, "文字"),
]


def test_a_bad_message_by_rest(manager):
    for text, named in BAD_MESSAGES:
        response = manager.post("/api/chat", json={"text": text})
        assert named in refusal(response, 413 if named == "20,000" else 400)
    assert not Message.objects.exists()


def test_a_bad_frame_is_explained_and_the_socket_stays_open(visit):
    frames = [(json.dumps({"text": text, "id": "1"}), named) for text, named in BAD_MESSAGES]
    frames += [("你好", "JSON"), (b"\xff", "JSON"), ('{"text": "a", "id": "<>"}', "编号")]
    with visit("冰朔").tab() as tab:
        for frame, named in frames:
            tab.socket.send(frame)
            assert named in tab.socket.recv(PATIENCE).split("data-problem=")[1]
        assert not Message.objects.exists()
        assert "白屏" in tab.say("1号工单怎么样了")


@pytest.mark.parametrize(
    ("sentence", "named"),
    [
        ("把99号工单关了", "没有找到工单 #99"),
        ("把 #1 交给肥喵", "肥猫"),
        ("#1 改成P9", "P3"),
        ("把 #1 的标题改成：" + "目录页的字太小" * 29, "200"),
    ],
    ids=["ticket", "person", "enum", "title"],
)
def test_a_sentence_that_names_something_wrong(manager, sentence, named):
    answer = manager.say(sentence)
    assert answer["status"] in ("failed", "ask")
    assert named in answer["reply"]
