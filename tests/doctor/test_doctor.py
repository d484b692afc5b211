from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from accounts.actor import acting
from audit.models import Door
from conversations.addresses import set_address
from integrations.checkup import CHECKS
from integrations.models import Job
from tests.standins.github import NAME, TOKEN
from tests.standins.robots import KEY, SECRET
from tests.standins.server import Fault
from tests.support.outbox import run_jobs

PREVIEW = ".github/workflows/deploy-preview.yml"


@pytest.fixture
def doctor(team):
    def findings_on(subject):
        printed = StringIO()
        with suppress(CommandError):
            call_command("doctor", stdout=printed)
        return f"\n{printed.getvalue()}".split(f"\n{subject}\n")[1].split("\n\n")[0]

    return findings_on


@pytest.fixture
def deploying(hub, settings):
    settings.DEPLOY_BACKEND = "github"
    return hub


def test_the_command_s_exit_status_says_whether_all_is_well(installation, hub):
    assert "没有发现问题" in installation.output("doctor")

    installation.environment |= {
        "GUANGHU_GITHUB_API_URL": hub.url,
        "GUANGHU_GITHUB_REPOSITORY": NAME,
        "GUANGHU_GITHUB_TOKEN": "an-expired-token",
    }
    finished = installation.command("doctor")
    assert finished.returncode == 1
    assert "✗ GitHub 不认这个令牌" in finished.stdout
    assert "an-expired-token" not in finished.stdout + finished.stderr


def test_what_is_not_set_up_is_reported_as_that(doctor, hub, settings):
    settings.GITHUB_TOKEN = ""
    assert "✗ 还没有设置 GitHub（GUANGHU_GITHUB_TOKEN" in doctor("GitHub")
    settings.GITHUB_REPOSITORY = ""
    assert "- 没有设置" in doctor("GitHub")
    assert "- 没有设置" in doctor("邮件")


def test_the_examples_pass_and_nothing_is_changed(doctor, deploying):
    branches = dict(deploying.branches)
    report = doctor("GitHub")

    assert "✗" not in report
    assert "✓ deploy-preview.yml" in report
    assert "✓ deploy-to-server.yml" in report
    assert (deploying.branches, deploying.runs) == (branches, [])


@pytest.mark.parametrize(
    ("permission", "named"),
    [
        ("contents:write", "Contents: Read and write"),
        ("actions:write", "Actions: Read and write"),
        ("pulls", "Pull requests: Read"),
        ("statuses", "Commit statuses: Read"),
    ],
)
def test_a_lacking_permission_is_named(doctor, deploying, permission, named):
    deploying.lacking.add(permission)
    assert f"✗ GitHub 拒绝了，请检查令牌有没有「{named}」" in doctor("GitHub")


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("      dev_id:\n", "      developer:\n", "声明 dev_id；光湖不会传 developer"),
        (
            "  workflow_dispatch:",
            "  workflow_call:",
            "声明 module、dev_id、target、commit、request",
        ),
        ("· ${{ inputs.request_id }}", "", "run-name 里要有"),
        ("${{ inputs.commit }}", "main", "要检出 ${{ inputs.commit }}"),
        ("jobs:", "jobs: [", "不是合法的 YAML"),
    ],
)
@pytest.mark.parametrize("branch", ["main", "preview"])
def test_a_workflow_s_flaw_is_named_with_its_branch(doctor, deploying, branch, old, new, advice):
    deploying.branches["preview"] = deploying.branches["main"]
    text = deploying.files()[PREVIEW].decode()
    deploying.push({PREVIEW: text.replace(old, new)}, branch=branch)

    [line] = [line for line in doctor("GitHub").splitlines() if "✗" in line]
    assert f"{branch} 上的 deploy-preview.yml" in line
    assert advice in line


def test_a_missing_or_disabled_workflow_is_named(doctor, deploying):
    deploying.push({PREVIEW: None})
    deploying.disabled.add("deploy-to-server.yml")
    report = doctor("GitHub")
    assert f"✗ main 上没有 {PREVIEW}" in report
    assert "✗ deploy-to-server.yml 被停用了" in report


def test_a_wrong_name_and_an_outage_are_told_apart(doctor, hub, settings):
    settings.GITHUB_REPOSITORY = "team/sight"
    assert "令牌看不到这个仓库" in doctor("GitHub")
    hub.stop()
    assert "✗ 连不上 GitHub" in doctor("GitHub")
    assert TOKEN not in doctor("GitHub")


def test_the_mail_server_is_signed_in_to_and_sent_nothing(doctor, mail_server, settings):
    assert "✓ 连上了" in doctor("邮件")
    settings.EMAIL_HOST_PASSWORD = "wrongpassword"
    assert "授权码" in doctor("邮件")
    settings.EMAIL_USE_SSL = True
    assert "GUANGHU_EMAIL_SECURITY" in doctor("邮件")
    assert mail_server.received == []


def test_a_failing_robot_is_named_by_its_owner(doctor, robots, team):
    robots.secret = SECRET
    set_address(acting(team("肥猫"), Door.PAGE), robots.address("feishu"))
    set_address(acting(team("桔子"), Door.PAGE), robots.address("wecom"))
    run_jobs()

    report = doctor("通知地址")
    assert "✗ 肥猫的飞书机器人：飞书机器人没有接受（错误码 19021）" in report
    assert "✓ 桔子的企业微信机器人" in report
    assert "✗ 有 1 个任务被搁置" in doctor("后台任务")
    assert KEY not in report


def test_jobs_that_nobody_works_are_noticed(doctor, robots, team):
    set_address(acting(team("肥猫"), Door.PAGE), robots.address("feishu"))
    assert "✗" not in doctor("后台任务")
    Job.objects.update(due_at=timezone.now() - timedelta(hours=1))
    assert "请确认光湖正在运行" in doctor("后台任务")


def test_a_job_that_keeps_failing_is_named(doctor, hub, api):
    hub.fail(Fault(502), "PUT", times=None)
    api("冰朔").data("create_broadcast", content="今晚停机")
    run_jobs(rounds=9)
    assert "失败了 10 次，还在重试：GitHub 暂时出了问题" in doctor("后台任务")


def test_a_check_that_crashes_is_a_fault_and_hides_no_other(doctor, monkeypatch):
    doctor("邮件")
    monkeypatch.setitem(CHECKS, "光湖", lambda: 1 / 0)
    assert "✗ 这项检查没能做完（ZeroDivisionError）" in doctor("光湖")
    assert "没有设置" in doctor("邮件")
