import pytest

from audit.search import tables
from audit.tasks import index_text
from mindspace.documents import Document, Section, render
from mindspace.models import Passage
from mindspace.searched import PASSAGES
from mindspace.tasks import read_new_files, sweep_files
from tests.support.doors import refusal
from tests.support.files import Space, ok

PLAN = Document("计划", "", sections=[Section("下周", {}, [], text="先做夜間模式，再做书架")])


@pytest.fixture
def space(site, manager):
    with Space(site, manager.headers["Authorization"]) as space:
        yield space


def test_text_word_and_pdf_files_are_found_by_what_they_say(manager, api, visit, space, settle):
    space.upload("a.txt", ("前" * 3798 + "夜间模式" + "后" * 9000 + "书架").encode("gb18030"))
    space.upload("b.docx", render(PLAN, "docx"))
    space.upload("c.pdf", render(PLAN, "pdf"))
    space.upload("夜间模式.md", "# 书架".encode())
    space.upload("e.md", "只有书架".encode())
    space.upload("f.pdf", b"%PDF-1.4 broken")
    read_new_files()
    settle()

    answer = manager.run("query_files", keyword="夜间模式 书架").json()
    found = {each["name"]: each["excerpt"] for each in answer["data"]["results"]}
    assert sorted(found) == ["a.txt", "b.docx", "c.pdf", "夜间模式.md"]
    assert "夜間模式" in found["c.pdf"] and "1 个文件的正文没能读全" in answer["reply"]
    assert api("肥猫").data("query_files", keyword="书架")["count"] == 0
    assert "共 4 条" in visit("冰朔").read("/mindspace/files", keyword="夜间")


def test_a_file_is_found_as_soon_as_it_is_there_and_leaves_nothing_when_deleted(manager, space):
    asset = space.upload("a.txt", "稿费规则".encode())["assetId"]
    assert manager.listed("name", "query_files", keyword="稿费") == ["a.txt"]
    index_text()
    ok(space.delete(f"/assets/{asset}"))
    sweep_files()
    assert Passage.objects.count() == 0
    assert tables.count(tables.hits(PASSAGES.table, ["稿费"], (), None)) == 0


def test_a_file_is_read_in_parts(manager, space):
    space.upload("长篇.txt", ("甲" * 4000 + "结尾").encode())
    assert manager.data("query_files", name="长篇", part=2)["text"].endswith("甲结尾")
    assert "2 段" in refusal(manager.run("query_files", name="长篇", part=3), 400)
