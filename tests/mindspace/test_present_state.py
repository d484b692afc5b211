"""Corrected, withdrawn and archived files are shown and treated as they now are."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from conversations.models import Message
from mindspace import facade, serving, storage
from mindspace.models import Asset
from tests.support.files import ok, refusal
from tests.support.outbox import run_jobs


@pytest.fixture
def files(space):
    return space()


def published(files, name="人物表.html", session="s1"):
    page = files.upload(name, b"old", packageId=files.ensure(session))
    return page, files.publish(page)["canonicalUrl"]


def test_a_corrected_page_keeps_its_url_and_its_old_version(files, visit):
    page, url = published(files)
    again = files.upload("人物表.html", b"new", packageId=files.ensure())
    assert (again["assetId"], again["version"]) == (page["assetId"], 2)
    assert visit().get(url).text == "old"

    assert files.publish(again)["canonicalUrl"] == url
    assert visit().get(url).text == "new"


def test_a_namesake_elsewhere_or_from_the_sandbox_is_another_file(files, team):
    published(files)
    assert files.upload("人物表.html", packageId=files.ensure("s2"))["version"] == 1
    team("冰朔", environment="preview")
    assert files.upload("人物表.html", packageId=files.ensure())["version"] == 1


def test_a_report_made_again_keeps_its_url_in_any_conversation(manager):
    urls = []
    for _ in range(2):
        manager.conversation = None
        for sentence in ("生成本周周报", "把周报公开发布", "确认执行"):
            manager.say(sentence)
            run_jobs()
        urls.append(Message.objects.latest("id").card["files"][0]["public_url"])
    assert urls[0] and urls[0] == urls[1]
    assert Asset.objects.get().current.number == 2


def test_a_card_follows_its_file_on_an_open_page_and_a_new_one(files, manager, visit):
    manager.say("你好")
    page, url = published(files, session=manager.conversation)
    manager.say("这次对话里有哪些文件")
    browser, chat = visit("冰朔"), f"/chat/{manager.conversation}"
    assert "已公开" in browser.read(chat)

    with browser.tab(manager.conversation) as tab:
        assert manager.data("withdraw_page", name="人物表")["status"] == "pending"
        run_jobs()
        assert "已公开" not in tab.until("files-card") + browser.read(chat)
        assert visit().get(url).status_code == 404

        ok(files.delete(f"/assets/{page['assetId']}"))
        tab.until("已删除")
    assert "人物表.html 已删除" in browser.read(chat)


def test_withdrawing_takes_only_a_page_that_is_clearly_meant(each_place, files, manager, api):
    assert manager.run("withdraw_page").status_code == 404
    published(files)
    published(files, "大纲.html")
    assert manager.run("withdraw_page").status_code == 400
    assert (
        api("肥猫", level=2, environment="production").run("withdraw_page", name="大纲").status_code
        == 404
    )
    assert api("冰朔", environment="preview").run("withdraw_page", name="大纲").status_code == 403

    api("冰朔", environment="production").data("withdraw_page", name="大纲")
    run_jobs()
    assert "撤下了" in Message.objects.latest("id").text
    assert [a.name for a in Asset.objects.all() if a.publication] == ["人物表.html"]


def test_an_archived_package_loses_and_publishes_nothing(files, space):
    package = files.ensure()
    page = files.page(packageId=package)
    agent = space(token=files.grant(package, allowedTools=["publish_page"])["accessToken"])
    ok(files.patch(f"/conversation-packages/{package}", json={"status": "archived"}))

    for answer in (
        files.delete(f"/assets/{page['assetId']}"),
        agent.post(f"/pages/{page['pageId']}/publish"),
    ):
        assert refusal(answer)[0] == 409 and "归档" in answer.text


def test_a_conversation_with_files_is_not_handed_out_as_new(files, visit):
    browser = visit("冰朔")
    first = browser.submit("/chat/new").url
    assert browser.submit("/chat/new").url == first
    files.ensure(first.path.split("/")[-1])
    assert browser.submit("/chat/new").url != first


@pytest.mark.parametrize("names", [("notes", "Notes/大纲.md"), ("a/b/c.md", "a/b", "a", "a")])
def test_a_zip_extracts_though_a_file_is_named_like_a_folder(files, tmp_path, names):
    package = files.ensure()
    for name in names:
        listing = {"assetId": files.upload("x")["assetId"], "displayName": name}
        ok(files.post(f"/conversation-packages/{package}/artifacts", json=listing))
    packed = files.get(f"/conversation-packages/{package}/zip").content
    zipfile.ZipFile(io.BytesIO(packed)).extractall(tmp_path / "out")
    found = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert len(found) == len(names) + 1
    assert len(list((tmp_path / "out").glob("文件*"))) == len(names)


def test_a_gbk_page_is_read_and_previewed_as_it_was_written(files):
    html = "<style>" + " " * 300_000 + "</style><h1>人物表</h1>"
    page = files.upload("人物.html", html.encode("gbk"))
    assert ok(files.get(f"/pages/{page['pageId']}"))["html"] == html
    assert files.get(page["canonicalUrl"], params={"variant": "preview"}).text == html


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_very_long_text_is_previewed_without_being_held_whole(files, monkeypatch, encoding):
    text = "春眠不觉晓\n" * 100
    made = files.upload("稿.txt", text.encode(encoding))
    monkeypatch.setattr(serving, "LARGEST_TEXT", 100)  # which cuts through a character
    monkeypatch.delattr(storage, "get")
    assert files.get(made["canonicalUrl"], params={"variant": "preview"}).text == text


def test_a_word_file_has_a_preview_unless_it_is_none(files, visit):
    document, saved = docx.Document(), io.BytesIO()
    document.add_heading("第一章")
    document.add_paragraph("<b>春眠</b>")
    document.add_table(1, 1).cell(0, 0).text = "肥猫"
    document.save(saved)
    whole, broken = (files.upload("稿.docx", each) for each in (saved.getvalue(), b"PK"))

    browser = visit("冰朔")
    assert "第一章 <b>春眠</b> 肥猫" in browser.read(f"/mindspace/files/{whole['assetId']}")
    assert "要下载" in browser.read(f"/mindspace/files/{broken['assetId']}")


def test_a_word_file_shows_tracked_insertions_and_content_controls(files, visit):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("春眠")._p.append(
        parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>不觉晓</w:t></w:r></w:ins>")
    )
    control = "<w:sdtPr/><w:sdtContent><w:p><w:r><w:t>第一章</w:t></w:r></w:p></w:sdtContent>"
    document.element.body.insert(0, parse_xml(f"<w:sdt {nsdecls('w')}>{control}</w:sdt>"))
    document.save(saved)
    draft = files.upload("稿.docx", saved.getvalue())
    assert "第一章 春眠不觉晓" in visit("冰朔").read(f"/mindspace/files/{draft['assetId']}")


def test_a_lost_object_is_found_and_a_browser_is_told_in_a_page(files, folder):
    files.upload("kept.txt")
    lost = files.upload("lost.txt")
    assert facade.lost() == []
    (folder / Asset.objects.get(name="lost.txt").current.key).unlink()

    assert facade.lost() == [f"冰朔的 {lost['assetId']}"]
    answer = files.get(lost["canonicalUrl"], headers={"Accept": "text/html"})
    assert answer.status_code == 503 and "<h1>打不开" in answer.text
