"""Files on tickets, and a file for one colleague."""

import pytest

from mindspace import facade
from mindspace.models import Handout, LooseObject, Version
from mindspace.storage import delete, stat
from records.tickets import cards
from tests.support.doors import refusal
from tests.support.files import Space, ok, picture
from tests.support.state import notices_of


@pytest.fixture
def space(site, executor):
    with Space(site, executor.headers["Authorization"]) as client:
        yield client


def files_of(caller, number):
    return caller.data("query_tickets", ticket=number)["results"][0]["files"]


def test_what_was_uploaded_just_before_goes_with_the_ticket_and_nothing_else(executor, space, api):
    package = space.ensure(executor.say("我的进度")["conversationId"])
    private = space.upload("稿费.txt", packageId=package)
    executor.say("我的进度")
    shot = space.upload("截图.png", picture(), packageId=package)
    answer = executor.say("提一个Bug：登录页白屏")
    assert answer["arguments"]["files"] == [shot["assetId"]] and "截图.png" in answer["reply"]
    executor.say("提一个Bug：封面模糊")
    assert files_of(executor, 2) == []

    reader = api("花尔")
    (file,) = files_of(reader, 1)
    assert reader.get(file["url"]).content == picture()
    assert reader.get(file["url"], params={"variant": "thumbnail"}).status_code == 200
    for asset in (private, shot):
        path = f"/api/mindspace/v1/assets/{asset['assetId']}/download"
        assert reader.get(path).status_code == 404
    assert reader.get(file["url"], headers={"Authorization": ""}).status_code == 302

    ok(space.delete(f"/conversation-packages/{package}"))
    assert not Version.objects.exists()
    assert reader.get(file["url"]).content == picture()


def test_a_file_opens_only_for_those_who_can_read_its_ticket(executor, space, manager, team):
    asset = space.upload("日志.txt")["assetId"]
    refusal(manager.run("create_ticket", title="偷看", files=[asset]), 404)
    executor.data("create_ticket", title="真的", files=["日志"])
    team("小草莓", environment="preview")
    executor.data("create_ticket", title="练手", files=["last"])
    (real,), (practice,) = files_of(executor, 1), files_of(executor, 2)
    assert [manager.get(each["url"]).status_code for each in (real, practice)] == [200, 404]
    manager.data("delete_ticket", ticket=1)
    assert manager.get(real["url"]).status_code == 404


def test_undoing_takes_a_file_back_and_frees_what_nothing_holds(executor, space):
    asset = space.upload("日志.txt")["assetId"]
    key = Version.objects.get().key
    executor.data("create_ticket", title="白屏")
    executor.data("update_ticket", ticket=1, files=[asset])
    ok(space.delete(f"/assets/{asset}"))
    assert stat(key) is not None
    executor.data("revert_operation")
    assert files_of(executor, 1) == [] and not Handout.objects.exists()
    assert stat(key) is None or LooseObject.objects.filter(key=key).exists()


def test_an_old_card_shows_the_tickets_present_files(executor, space, visit, monkeypatch):
    monkeypatch.setattr(cards, "redraw", lambda ticket: None)  # as for all but the newest cards
    conversation = executor.say("提一个Bug：登录页白屏")["conversationId"]
    executor.data("update_ticket", ticket=1, files=[space.upload("报错.txt")["assetId"]])
    assert "报错.txt" in visit("小草莓").read(f"/chat/{conversation}")


def test_a_shared_file_is_missed_even_if_its_owner_has_deleted_theirs(executor, space):
    asset = space.upload("发版计划.md", "周五".encode())["assetId"]
    executor.data("share_file", dev_id="肥猫")
    ok(space.delete(f"/assets/{asset}"))
    assert facade.lost() == []

    delete(Handout.objects.get().key)

    assert facade.lost() == [f"小草莓的 {Handout.objects.get().pk}"]


def test_a_shared_file_opens_for_that_colleague_alone(executor, space, api, manager):
    asset = space.upload("发版计划.md", "周五".encode())["assetId"]
    url = executor.data("share_file", dev_id="肥猫")["url"]
    assert notices_of("肥猫") == ["小草莓发给你一个文件「发版计划.md」。"]
    ok(space.delete(f"/assets/{asset}"))
    colleague = api("肥猫")
    assert (colleague.get(url).text, manager.get(url).status_code) == ("周五", 404)
    executor.data("revert_operation")
    assert colleague.get(url).status_code == 404


def test_sharing_asks_which_of_several(executor, space):
    refusal(executor.run("share_file", dev_id="肥猫"), 404)
    space.upload("甲.txt")
    space.upload("乙.txt")
    assert "文件名" in refusal(executor.run("share_file", dev_id="肥猫"), 400)
    assert executor.data("share_file", dev_id="肥猫", name="甲")["name"] == "甲.txt"
