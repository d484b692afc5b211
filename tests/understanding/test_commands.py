import json


def test_understand_prints_one_object_for_each_line(installation):
    said = "把云盘推到测试站\n\n把12号和13号删了\n"
    printed = installation.output("understand", input=said)
    deploy, empty, two = map(json.loads, printed.splitlines())
    assert deploy == {
        "operation": "deploy_to_preview",
        "arguments": {"module": "cloud-drive"},
        "suggestions": [],
    }
    assert empty == {"operation": None, "arguments": {}, "suggestions": []}
    assert two["then"] == [{"operation": "delete_ticket", "arguments": {"ticket": 13}}]


def test_understand_reads_a_line_as_the_chat_does(installation):
    said = (
        "继续执行 OPS-7\n确认执行\n查下 DEV-009 的状态\n执行指令 OPS-7：1. 生成周报 2. 暂停霜砚\n"
    )
    printed = installation.output("understand", input=said)
    heard = [json.loads(line) for line in printed.splitlines()]
    assert [(each["operation"], each["arguments"]) for each in heard] == [
        ("run_directive", {"instruction_id": "OPS-7"}),
        (None, {}),
        ("query_developers", {"dev_id": "DEV-009"}),
        ("run_directive", {"instruction_id": "OPS-7", "content": "1. 生成周报 2. 暂停霜砚"}),
    ]
