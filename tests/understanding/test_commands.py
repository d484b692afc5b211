import json


def test_understand_prints_one_object_for_each_line(installation):
    said = "把云盘推到测试站\n\n12号工单关了\n把12号和13号删了\n"
    printed = installation.output("understand", input=said)
    deploy, empty, doubt, two = map(json.loads, printed.splitlines())
    assert deploy == {
        "operation": "deploy_to_preview",
        "arguments": {"module": "cloud-drive"},
        "suggestions": [],
    }
    assert empty == {"operation": None, "arguments": {}, "suggestions": []}
    assert (doubt["operation"], doubt["suggestions"][0]) == (None, "update_ticket")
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


def test_scoring_counts_wrong_operations_arguments_and_writes(installation, tmp_path):
    labelled = tmp_path / "labelled.jsonl"
    rows = [
        {
            "text": "删掉工单15",
            "operation": "delete_ticket",
            "arguments": {"ticket": 15},
            "kind": "a",
        },
        {
            "text": "删掉工单16",
            "operation": "delete_ticket",
            "arguments": {"ticket": 61},
            "kind": "a",
        },
        {"text": "生成周报", "operation": None, "kind": "b"},
    ]
    labelled.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    plain = tmp_path / "plain.txt"
    plain.write_text("先别部署\n", encoding="utf-8")
    printed = installation.output("score-understanding", labelled, plain, "--misses")
    table = [line.split() for line in printed.splitlines()]
    assert ["delete_ticket", "2", "100.0%", "50.0%", "0"] in table
    assert ["b", "1", "0.0%", "0.0%", "1"] in table
    assert ["all", "4", "75.0%", "50.0%", "1"] in table
    assert "删掉工单16" in printed
    assert "删掉工单15" not in printed


def test_scoring_names_the_line_that_it_cannot_read(installation, tmp_path):
    labelled = tmp_path / "labelled.jsonl"
    labelled.write_text('{"text": "你好", "operation": null}\n{"text": "你好"}\n', encoding="utf-8")
    finished = installation.command("score-understanding", labelled)
    assert finished.returncode == 1
    assert "labelled.jsonl 第 2 行" in finished.stderr
