"""Files in the chat. Each test runs with MindSpace in the app, and as a process of its own."""

import io
import threading
import zipfile

import pytest

from accounts.errors import Invalid, TooLarge
from audit.models import Entry
from audit.origin import the_system
from conversations.models import Message
from integrations.models import Job
from mindspace import facade, storage
from tests.support.files import PAGE, ok, picture, refusal
from tests.support.outbox import run_jobs
from tests.support.servers import free_port


def newest():
    return Message.objects.latest("id")


@pytest.fixture
def talk(each_place, api, space):
    """A person, their client for files, and the package of their conversation."""

    def begin(name="冰朔", **values):
        person, files = api(name, **values), space(name)
        person.say("你好")
        return person, files, files.ensure(person.conversation)

    return begin


def test_asking_lists_this_conversations_files(talk):
    person, files, package = talk()
    assert "还没有文件" in person.say("这次对话里有哪些文件")["reply"]
    files.upload("周报 第1版.docx", packageId=package)
    files.upload("图.png", picture(), packageId=package)
    files.upload("elsewhere.txt", packageId=files.ensure("other"))

    answer = person.say("这次对话里有哪些文件")
    assert [each["name"] for each in answer["data"]["results"]] == ["图.png", "周报 第1版.docx"]
    assert person.data("query_files")["count"] == 3
    archive = zipfile.ZipFile(
        io.BytesIO(files.get(f"/conversation-packages/{package}/zip").content)
    )
    assert archive.read("文件/图.png") == picture()


@pytest.mark.parametrize(
    ("sentence", "kinds", "start"),
    [
        ("生成本周周报", ["public_html"], b"<!doctype html>"),
        ("周报帮我整一份呗，要Word的", ["docx"], b"PK"),
        ("生成一份PDF格式的周报", ["pdf"], b"%PDF"),
        ("麻烦把这周的周报做成图片哈", ["long_image", "thumbnail"], b"\x89PNG"),
    ],
)
def test_a_report_arrives_in_the_conversation(talk, sentence, kinds, start):
    person, files, package = talk()
    assert person.say(sentence)["status"] == "done"
    assert not files.artifacts(package)
    run_jobs()

    artifacts = files.artifacts(package)
    assert [each["kind"] for each in artifacts] == kinds
    assert files.get(artifacts[0]["canonicalUrl"]).content.startswith(start)
    assert Message.objects.get(pk=artifacts[0]["messageId"]).text == sentence
    assert str(newest().conversation_id) == person.conversation
    assert newest().card["files"][0]["asset_id"] == artifacts[0]["assetId"]


def test_publishing_asks_first_and_then_gives_the_link(talk, visit):
    person, files, package = talk()
    files.upload("Report.html", PAGE.encode(), packageId=package)
    files.upload("report.pdf", packageId=package)

    asked = person.say("把 ｒｅｐｏｒｔ.html 公开发布")
    assert asked["status"] == "confirm" and "任何拿到链接的人" in str(asked["data"])
    run_jobs()
    assert len(files.artifacts(package)) == 2

    assert "http" not in person.say("确认执行")["reply"]
    run_jobs()
    url = files.artifacts(package)[-1]["canonicalUrl"]
    assert url in newest().text and visit().get(url).text == PAGE
    assert person.run("publish_page", name="report").json()["requireConfirmation"]


def test_only_the_version_that_was_shown_is_published(talk, visit):
    person, files, package = talk()
    path = f"/pages/{files.page(packageId=package)['pageId']}"
    person.say("把 report.html 公开发布")
    ok(files.patch(path, json={"html": "second"}))
    assert person.say("确认执行")["status"] == "failed"

    person.say("把 report.html 公开发布")
    person.say("确认执行")
    ok(files.patch(path, json={"html": "third"}))
    run_jobs()
    assert visit().get(files.artifacts(package)[-1]["canonicalUrl"]).text == "second"


def test_what_was_said_in_the_sandbox_stays_there(talk, team, visit):
    person, files, package = talk(environment="preview")
    files.page(packageId=package)
    person.say("把 report.html 公开发布")
    person.say("确认执行")
    team("冰朔", environment="production")
    run_jobs()
    assert visit().get(files.artifacts(package)[-1]["canonicalUrl"]).url.path == "/login"


def test_an_unclear_page_is_asked_about_or_named(talk):
    person, files, package = talk()
    assert "还没有可以发布的" in person.say("我要公开发布一个网页")["reply"]
    files.page("甲", packageId=package)
    files.page("乙", packageId=package)
    files.upload("稿.docx", packageId=package)

    assert "甲.html" in person.say("把 丙.html 公开发布")["reply"]
    assert "不是网页" in person.run("publish_page", name="稿.docx").json()["reply"]
    assert person.say("我要公开发布一个网页")["status"] == "ask"
    assert person.say("乙.html")["status"] == "confirm"


def test_an_offered_name_answers_the_question_whatever_else_it_could_mean(talk):
    person, files, package = talk()
    names = ["index", "把2号工单关了", "取消", "帮助"]
    for name in names:
        files.page(name, packageId=package)
    said = {f"{name}.html": f"{name}.html" for name in names}
    said |= {"ＩＮＤＥＸ.html": "index.html", "第1个": "帮助.html"}
    for words, meant in said.items():
        assert meant in person.say("我要公开发布一个网页")["reply"]
        answer = person.say(words)
        assert (answer["status"], answer["arguments"]) == ("confirm", {"name": meant})
        person.say("取消")


def test_a_job_that_runs_twice_saves_one_file(each_place, team):
    owner, text = team("冰朔"), "\ufeff一切正常".encode()
    saved = [facade.save(the_system(), owner, "health", "日报.md", text, "day-1") for _ in range(2)]

    assert saved[0] == saved[1] and facade.listing(owner, "health").count == 1
    assert facade.read_text(owner, saved[0].asset_id, limit=100) == "一切正常"
    assert Entry.objects.first().actor == "SYSTEM"
    with pytest.raises(TooLarge):
        facade.read_text(owner, saved[0].asset_id, limit=5)
    with pytest.raises(Invalid, match="空文件"):
        facade.save(the_system(), owner, "health", "日报.md", b"")


def test_while_the_service_is_down_files_say_so_and_the_rest_works(api, space, visit, settings):
    person, files, browser = api("冰朔"), space(), visit("冰朔")
    person.say("生成本周周报")
    settings.MINDSPACE_URL = f"http://127.0.0.1:{free_port()}"

    run_jobs(rounds=10)
    assert (
        newest().text.startswith("生成周报没有完成：文件服务暂时不可用")
        and not Job.objects.exists()
    )
    for sentence in ("这次对话里有哪些文件", "生成本周周报", "把 report.html 公开发布"):
        assert "文件服务暂时不可用" in person.say(sentence)["reply"]
    for response in (files.get("/assets"), files.send_file("a.txt", b"x" * 500_000)):
        assert refusal(response) == (503, "文件服务暂时不可用，请稍后再试。")
    assert person.run("query_files").status_code == 503
    shown = browser.get("/mindspace", headers={"Accept": "text/html"})
    assert shown.status_code == 503 and "文件服务暂时不可用" in shown.text
    assert person.say("帮我建一个工单，标题是测试工单")["status"] == "done"
    assert browser.get(f"/chat/{person.conversation}").status_code == 200


def test_the_service_answers_only_the_app(service, visit, team):
    stranger = visit()
    assert stranger.post(f"{service.url}/mindspace-calls/check", content="{}").status_code == 401
    assert stranger.post("/mindspace-calls/check", content="{}").status_code == 404
    assert stranger.get(f"{service.url}/login").status_code == 404


def test_a_report_is_published_by_the_name_that_people_use(talk):
    person, files, package = talk()
    person.say("生成本周周报")
    person.say("生成一份PDF格式的周报")
    run_jobs()
    name = files.artifacts(package)[0]["displayName"]

    assert name in person.say(f"把 {name} 公开发布")["reply"]
    assert name in person.run("publish_page", name="周报").json()["reply"]


def test_a_store_that_hangs_does_not_keep_a_turn_and_the_other_writers_waiting(
    api, space, monkeypatch
):
    space().upload("指令.md", "指令编号：ZY-OPS-1\n1. 生成本周周报".encode())
    released = threading.Event()
    monkeypatch.setattr(storage, "get", lambda key: released.wait() and b"")
    monkeypatch.setattr(facade, "READ_SECONDS", 0.05)
    try:
        answer = api("冰朔").run("run_directive", file="指令.md")
    finally:
        released.set()
    assert answer.status_code == 503 and "文件服务暂时不可用" in answer.json()["reply"]


def test_a_keyword_in_full_width_finds_what_the_plain_one_does(space, visit):
    space().upload("plan.txt")
    assert "plan.txt" in visit("冰朔").read("/mindspace/files", keyword="ＰＬＡＮ")
