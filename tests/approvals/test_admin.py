import pytest

from accounts.models import Module
from approvals.backends.builtin import Builtin
from approvals.backends.interface import Progress, Run
from approvals.models import Approver, ProtectedPath
from audit.models import Entry
from tests.approvals.cast import messages_to, state_of, told
from tests.support.outbox import run_jobs


def waive(crew, finding, reason, name="冰朔", **more):
    return crew.browser_of(name).submit(
        f"/admin/approvals/finding/{finding.pk}/change/", waiver=reason, **more
    )


def test_each_finding_needs_a_managers_waiver_whose_reason_approvers_see(crew):
    release = crew.request({"index.html": "一", "CNAME": "example.org", "a.json": "{"})
    first, second = release.findings.all()

    waive(crew, first, "我自己说的", name="小草莓")
    waive(crew, first, " ")
    waive(crew, second, "这是示例文件")
    assert state_of(release) == "blocked"
    waive(crew, first, "换域名")

    assert state_of(release) == "awaiting_approval"
    findings = messages_to("肥猫")[0].card["report"]["findings"]
    assert [each["waiver"] for each in findings] == ["换域名", "这是示例文件"]
    assert "换域名" in crew.browser_of("肥猫").get(release.get_absolute_url()).text
    assert waive(crew, first, "改口").status_code == 403
    assert Entry.objects.filter(operation="waive_finding", door="admin").count() == 2


def test_like_findings_are_waived_together_unless_one_is_to_go_alone(crew):
    release = crew.request(
        {"index.html": "一", "CNAME": "a.org"} | {f"{n}.json": "{" for n in "abc"}
    )
    first, second, _ = release.findings.filter(kind="structure")
    assert "豁免同类的 3 项" in crew.browser_of("冰朔").read(release.get_absolute_url())
    assert "c.json" in crew.browser_of("冰朔").read(f"/admin/approvals/finding/{first.pk}/change/")

    waive(crew, first, "只有它是示例", alone="on")
    waive(crew, second, "都是模板")

    waivers = [each.waiver for each in release.findings.order_by("path")]
    assert sorted(waivers) == ["", "只有它是示例", "都是模板", "都是模板"]
    assert state_of(release) == "blocked"


def test_a_module_that_was_only_previewed_can_be_renamed_or_removed(crew, api):
    manager, admin = api("冰朔"), crew.browser_of("冰朔")
    crew.commit("店", module="shop")
    for name in ("Shop", "Forum"):
        admin.submit("/admin/accounts/module/add/", name=name, channel="系统")
        manager.data("deploy_to_preview", module=name)
    run_jobs()
    assert "大小写" in told("冰朔")
    shop, forum = (Module.objects.get(name=name).pk for name in ("Shop", "Forum"))

    admin.submit(f"/admin/accounts/module/{shop}/change/", name="shop", channel="系统")
    admin.submit(f"/admin/accounts/module/{forum}/delete/", post="yes")

    assert not Module.objects.filter(pk=forum).exists()
    crew.publish(by=manager, module="shop")
    renamed = admin.submit(f"/admin/accounts/module/{shop}/change/", name="store", channel="系统")
    admin.submit(f"/admin/accounts/module/{shop}/delete/", post="yes")
    assert "不能改" in renamed.text and Module.objects.get(pk=shop).name == "shop"


def test_the_lack_of_ci_blocks_until_it_is_waived(crew, monkeypatch):
    monkeypatch.setattr(Builtin, "ci", lambda *_: Run(Progress.ABSENT))
    release = crew.request("一")
    assert release.state == "blocked"

    waive(crew, release.findings.get(), "还没配 CI")

    assert state_of(release) == "awaiting_approval"


@pytest.mark.usefixtures("no_child")
def test_a_review_that_did_not_finish_cannot_be_waived(crew, monkeypatch):
    crew.preview("一")
    monkeypatch.setattr("approvals.sites.folder.MAX_FILES", 0)
    release = crew.request()

    assert waive(crew, release.findings.get(), "赶时间").status_code == 403
    assert state_of(release) == "blocked"


def test_changing_approvers_is_audited_and_voids_waiting_requests_at_once(crew, team):
    release, manager = crew.request("一"), crew.browser_of("冰朔")

    manager.submit("/admin/approvals/approver/add/", channel="系统", developer=team("花尔").pk)
    assert state_of(release) == "voided"
    release = crew.request()
    assert [each.approver.name for each in release.approvals.all()] == ["花尔"]

    added = Approver.objects.get(channel="系统").pk
    manager.submit(
        "/admin/approvals/approver/", action="delete_selected", _selected_action=added, post="yes"
    )
    assert state_of(release) == "voided"
    assert Entry.objects.filter(operation__endswith="_approver", door="admin").count() == 2


@pytest.mark.parametrize(("pattern", "kept"), [("pay/", True), ("#pay", False), ("!pay", False)])
def test_a_pattern_that_protects_nothing_is_refused(crew, pattern, kept):
    crew.browser_of("冰朔").submit("/admin/approvals/protectedpath/add/", pattern=pattern)

    assert ProtectedPath.objects.filter(pattern=pattern).exists() == kept


@pytest.mark.parametrize("model", ["release", "approval"])
def test_releases_and_decisions_are_read_only(crew, model):
    crew.request("一")
    manager, there = crew.browser_of("冰朔"), f"/admin/approvals/{model}"

    assert (
        manager.get(f"{there}/").status_code == manager.get(f"{there}/1/change/").status_code == 200
    )
    for path in ("add/", "1/change/", "1/delete/"):
        response = manager.submit(f"{there}/{path}", state="published", decision="approved")
        assert response.status_code == 403
