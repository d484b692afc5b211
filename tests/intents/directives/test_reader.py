import random
import sys
import time

import pytest

from intents.directives.reader import read
from tests.intents.directives.samples import EXPORT, ID

STEPS = ["关闭工单 12", "12号工单改成P0", "写SYSLOG：看板 1.5 版联调完成"]
FULL_WIDTH = str.maketrans("0123456789.", "０１２３４５６７８９．")


def steps_of(text):
    return [(step.phase, step.whole) for step in read(text).steps]


def test_a_notion_export():
    document = read(EXPORT)
    assert (document.instruction_id, document.title) == (ID, "一月看板整理")
    assert steps_of(EXPORT) == [
        ("Phase 1 · 清理", "把 #1 改成P0"),
        ("Phase 1 · 清理", "建工单：登录页白屏\n优先级：P1"),
        ("Phase 1 · 清理", "删掉工单2"),
        ("Phase 2 · 收尾", "生成本周周报"),
        ("Phase 2 · 收尾", "联系域名服务商续费"),
        ("Phase 2 · 收尾", "写SYSLOG：看板整理完成"),
    ]
    assert [step.ticked for step in document.steps] == [False] * 3 + [True, False, False]
    assert {"上月没有清理", "以上请今天办完。"} <= set(document.unread)


def widen(line):
    return line[:2].translate(FULL_WIDTH) + line[3:] if line[:1].isdigit() else line


SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "more blank lines": lambda text: "\n\n" + text.replace("\n", "\n \n\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "full-width numbering": lambda text: "\n".join(map(widen, text.split("\n"))),
    "full-width id": lambda text: text.replace(ID, "ｚｙ－ｏｐｓ－２０２７－０１０２－００１"),
    "tabs": lambda text: text.replace("    ", "\t"),
    "in a fence": lambda text: f"```markdown\n{text}```",
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_however_it_was_saved_it_reads_the_same(save):
    assert save(EXPORT) != EXPORT
    assert read(save(EXPORT)) == read(EXPORT)


@pytest.mark.parametrize(
    "marks",
    [
        "1. |2. |3. ", "1.|2.|3.", "1. |1. |1. ", "1、|2、|3、", "１．|２．|３．", "1) |2) |3) ",
        "（一）|（二）|（三）", "(1) |(2) |(3) ", "一、|二、|三、", "①|②|③", "- [ ] |- [ ] |* [ ] ",
        "☐ |☐ |☐ ", "1\\. |2\\. |3\\. ", "**1.** |**2.** |**3.** ", "### 1. |### 2. |### 3. ",
        "第一步：|第二步：|第三步：", "Step 1: |Step 2: |Step 3: ", "1. |2、|（三）",
        "- [ ] 1. |- [ ] 2. |- [ ] 3. ",
    ],
)  # fmt: skip
def test_every_way_of_numbering(marks):
    lines = [mark + step for mark, step in zip(marks.split("|"), STEPS, strict=True)]
    assert steps_of("\n".join(lines)) == [("", step) for step in STEPS]


@pytest.mark.parametrize(
    "text",
    [
        "1. {} 2. {} 3. {}",
        "1、{}；2、{}；3、{}。",
        "（一）{}（二）{}（三）{}",
    ],
)
def test_steps_typed_on_one_line(text):
    document = read(f"执行指令 {ID}：" + text.format(*STEPS))
    assert (document.instruction_id, [step.text for step in document.steps]) == (ID, STEPS)


def test_a_list_within_a_step_stays_in_it():
    assert steps_of("1. 写日志：做了 1. 登录 2. 注册") == [("", "写日志：做了 1. 登录 2. 注册")]
    assert steps_of("1. 建工单：白屏\n   1. 打开\n   2. 登录\n2. 生成周报") == [
        ("", "建工单：白屏\n打开\n登录"),
        ("", "生成周报"),
    ]
    assert steps_of("1. 跑脚本\n3.5倍速\n```\n2. rm x\n```") == [("", "跑脚本\n3.5倍速\n2. rm x")]


@pytest.mark.parametrize(
    "head",
    [
        f"执行指令 {ID} 整理",
        f"请执行指令：{ID}\n整理",
        f"# 整理\n**指令编号**：`{ID}`",
        f"整理\n> 指令编号：{ID}",
        f"- 指令编号：{ID}\n- 标题：整理",
        f"| 指令编号 | {ID} |\n|---|---|\n| 标题 | 整理 |",
        f"# {ID} · 整理",
        f"执行下面的指令：\n# 整理\n指令编号 {ID}",
    ],
)
def test_the_id_and_the_title(head):
    document = read(f"{head}\n1. 生成周报")
    assert (document.instruction_id, document.title, len(document.steps)) == (ID, "整理", 1)


@pytest.mark.parametrize(
    "text",
    [
        "# 题\n## 准备\n1. 甲\n## 上线\n1. 乙",
        "（一）准备\n1. 甲\n（二）上线\n1. 乙",
        "一、准备\n先做这些\n（一）甲\n二、上线\n- [ ] 乙",
        "准备：\n1. 甲\n上线：\n1. 乙",
        "## 1. 准备\n1.1 甲\n## 2. 上线\n2.1 乙",
    ],
)
def test_phases(text):
    assert steps_of(text) == [("准备", "甲"), ("上线", "乙")]


@pytest.mark.parametrize(
    "heading", ["## 注意事项", "## 不要做的事", "如果失败：", "## 回滚方案", "二、验收标准"]
)
def test_what_is_listed_to_be_read_is_no_step(heading):
    document = read(f"1. 生成周报\n{heading}\n1. 删掉工单3")
    assert [step.whole for step in document.steps] == ["生成周报"]
    assert document.unread[-1] == "删掉工单3"


PIECES = [
    *["1. ", "2、", "１０．", "（一）", "(十十)", "九十九、", "①", "⒛", "㈩", "٣.", "²", "1.1 "],
    *["第3步", "- ", "[ ]", "[x]", "#", "##", "**", "`", "```", "~~", "\\", "---"],
    *["\n", "\r\n", " ", "\t", "　", "\ufeff", "\0", "：", "|", "-", "执行指令", "指令编号", ID],
    *["标题：", "Phase 1", "注意", "建工单", "A", "😀"],
]  # fmt: skip


def test_any_text_is_read_and_blank_lines_never_matter():
    dice = random.Random(8)
    for _ in range(3000):
        text = "".join(dice.choices(PIECES, k=dice.randrange(40)))
        document = read(text)
        assert all(step.text for step in document.steps)
        assert read("\ufeff" + text.replace("\r", "").replace("\n", "\r\n\r\n")) == document


def work_of(text):
    """Calls made, in Python and in C: a measure that the machine's load does not move."""
    calls = 0

    def count(*event):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        read(text)
    finally:
        sys.setprofile(None)
    return calls


def test_the_work_grows_no_faster_than_the_text():
    dice = random.Random(8)
    for _ in range(60):
        unit = "".join(dice.choices(PIECES, k=dice.randrange(1, 6)))
        assert work_of(unit * 400) <= 5 * work_of(unit * 100), unit


@pytest.mark.parametrize("opening", ["", "1. ", "执行指令 ", "# ", "## 甲\n## "])
def test_no_pattern_backtracks(opening):
    """Counting calls cannot see into a pattern. At this size a quadratic one takes a minute."""
    for piece in [*PIECES, "A-", "* ", "**a"]:
        if "\n" not in piece:
            start = time.thread_time()
            read(opening + piece * (100_000 // len(piece)) + "!")
            assert time.thread_time() - start < 5, piece
