import io
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import docx
import pypdfium2
import pytest
import time_machine
from PIL import Image

from accounts.models import Module
from approvals.models import Release, State
from audit.origin import the_system
from conversations.models import Message
from mindspace import facade
from mindspace.documents import Chart, Document, Section, render
from mindspace.documents.content import MOST_ROWS
from tests.support.doors import text_of
from tests.support.outbox import run_jobs

TITLE = "<b>《龘龘传》&amp; 目录错位</b>"


def words_in(content, format):
    if format == "html":
        return text_of(content.decode())
    if format == "pdf":
        return " ".join(
            page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)
        )
    return " ".join(docx.Document(io.BytesIO(content)).element.xpath("//w:t/text()"))


def report_of(person, format="html", **more):
    person.data("create_report", format=format, **more)
    run_jobs()
    made = Message.objects.filter(card__kind="files").latest("id").card["files"][0]
    return words_in(person.get(made["url"]).content, format)


def at(day, hour=12):
    return time_machine.travel(datetime(2027, 3, day, hour, tzinfo=ZoneInfo("Asia/Shanghai")))


@pytest.mark.parametrize("format", ["html", "docx", "pdf"])
def test_a_report_tells_the_real_records_and_keeps_text_as_text(api, team, format):
    manager = api("冰朔")
    manager.data("create_ticket", title=TITLE)
    manager.data("submit_syslog", content="看板联调\x0b完成\x01")
    manager.data("log_maintenance", content="证书已续期")
    Release.objects.create(
        kind="production",
        module=Module.objects.get(name="status-board"),
        folder="status-board",
        requester=team("小草莓"),
        state=State.PUBLISHED,
    )

    words = report_of(manager, format)
    for wanted in (TITLE, "看板联调 完成", "证书已续期", "上线 status-board", "每日动态"):
        assert wanted in words


def test_the_week_runs_from_monday_in_the_teams_zone(api):
    manager = api("冰朔")
    with at(7, hour=23):  # Sunday
        old, stale, reopened = (manager.data("create_ticket", title=t)["id"] for t in "甲乙丙")
        manager.data("update_ticket", ticket=stale, status="已完成")
        manager.data("submit_syslog", content="上周的事")
    with at(8, hour=0):  # Monday, though still Sunday in UTC
        manager.data("create_ticket", title="丁")
        manager.data("update_ticket", ticket=old, status="已完成")
        manager.data("update_ticket", ticket=stale, priority="P0")
        for status in ("已完成", "进行中"):
            manager.data("update_ticket", ticket=reopened, status=status)
    with at(10):
        words = report_of(manager)

    assert "2027年3月8日 至 3月14日" in words and "上周的事" not in words
    assert "新建工单 1 未关闭 2 个 完成工单 1 进行中 1 个 SYSLOG 0" in words
    finished, unfinished = words.split("完成的工单")[1].split("还没关闭的工单")
    assert re.findall("[甲乙丙丁]", finished) == ["甲"]
    assert re.findall("[甲乙丙丁]", unfinished) == ["丁", "丙"]


@pytest.mark.parametrize("format", ["html", "docx", "pdf"])
def test_a_report_takes_a_period_a_person_and_a_section_of_ones_own(api, format):
    manager, he = api("冰朔"), api("肥猫", level=2, environment="production")
    with at(3):
        he.data("submit_syslog", content="他上周的事")
        manager.data("submit_syslog", content="别人上周的事")
    with at(10):
        he.data("submit_syslog", content="他这周的事")
        note = "下周计划：<改版>\n补测试"
        words = report_of(manager, format, period="last_week", dev_id="肥猫", note=note)

    for wanted in ("肥猫的周报", "3月1日 至 3月7日", "他上周的事", "下周计划", "<改版>", "补测试"):
        assert wanted in words
    assert "别人" not in words and "这周" not in words


def test_a_long_period_is_charted_in_weeks(api):
    with at(10):
        words = report_of(api("冰朔"), period="last_month")
    assert "光湖月报" in words and "每 7 天的动态" in words and "2/22 起" in words


def test_practice_appears_only_in_its_owners_sandbox_report(api):
    learner = api("小草莓", level=1)
    learner.data("create_ticket", title="她的练习")
    api("冰朔", environment="preview").data("create_ticket", title="我的练习")

    words = report_of(learner)
    assert "[SANDBOX] 她的练习" in words and "我的练习" not in words
    assert "练习" not in report_of(api("冰朔", environment="production"))


def test_a_pdf_carries_its_own_chinese_font():
    content = render(Document("光湖周报", "龘 😀 𠮷"), "pdf")
    assert b"/FontFile2" in content and b"+NotoSansSC" in content
    assert words_in(content, "pdf").split()[-3:] == ["光湖周报", "龘", "□"]


def test_different_characters_are_drawn_differently():
    """Boxes in place of missing glyphs would make all these pictures the same."""
    assert len({render(Document(title, ""), "image") for title in ("光", "湖", "鑄", "龘")}) == 4


def test_the_busiest_week_still_makes_an_image_that_can_be_stored(team):
    rows = [["很长的一行字" * 500, "x"]] * 1000
    sections = [Section("工单", {"标题": 4.55, "其他": 5.6}, rows)] * 5
    document = Document("周报", "", chart=Chart("图", ["一"], {"空": [0]}), sections=sections)

    picture = render(document, "image")
    assert Image.open(io.BytesIO(picture)).width == 1080
    assert facade.save(the_system(), team("冰朔"), "s", "长图.png", picture).has_thumbnail
    assert f"共 1000 条，这里列出前 {MOST_ROWS} 条" in words_in(render(document, "pdf"), "pdf")
