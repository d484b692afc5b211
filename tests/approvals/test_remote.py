"""A site repository that is named by its URL."""

from contextlib import ExitStack
from urllib.parse import quote

import pytest
from dulwich.repo import Repo

from approvals.tasks import fetch_sites
from tests.approvals.cast import MODULE, told
from tests.standins.git_host import PASSWORD, git_host
from tests.support.outbox import run_jobs


@pytest.fixture
def host(crew, repository, settings, tmp_path):
    """Closing it takes the git host away."""
    crew.commit("一")
    with ExitStack() as running:
        address = running.enter_context(git_host(repository.folder))
        settings.SITE_REMOTE = f"http://deploy:{quote(PASSWORD, safe='')}@{address}/site.git"
        settings.SITE_REPOSITORY = tmp_path / "mirror"
        yield running


def test_a_preview_takes_what_was_pushed_a_moment_ago_even_by_force(crew, host, repository):
    first = crew.preview()
    crew.preview("二")
    assert crew.shows("二", "preview")

    with Repo(repository.folder) as repo:
        repo.refs[b"refs/heads/main"] = first.commit.encode()
    crew.preview("三")

    assert crew.shows("三", "preview")


def test_a_push_can_be_released_without_a_preview_first(crew, host, settings):
    pushed = crew.commit("二")
    fetch_sites()
    run_jobs()

    assert crew.publish().commit == pushed and crew.shows("二")
    stored = b"".join(path.read_bytes() for path in settings.SITE_REPOSITORY.glob("[cH]*"))
    assert b"s3cret" not in stored


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("s3cret", "s3cret2", "不认这个账号"),
        ("site.git", "sight.git", "没有找到"),
        ("", "", "连不上"),
    ],
)
def test_a_failed_fetch_is_named_without_the_secret_and_changes_no_site(
    crew, host, settings, caplog, right, wrong, said
):
    crew.preview()
    crew.publish()
    settings.SITE_REMOTE = settings.SITE_REMOTE.replace(right, wrong)
    if not wrong:
        host.close()

    assert crew.preview("二").state == "failed"
    fetch_sites()
    run_jobs()
    refusal = crew.owner.run("deploy_to_production", module=MODULE).json()["reply"]

    assert said in told("小草莓") and said in refusal
    assert "s3cret" not in told("小草莓") + refusal + caplog.text
    assert crew.shows("一") and crew.shows("一", "preview")


def test_a_remote_that_was_given_up_holds_up_no_release(crew, host, repository, settings):
    settings.SITE_REMOTE = settings.SITE_REMOTE.replace("s3cret", "s3cret2")
    fetch_sites()
    run_jobs()
    assert crew.owner.run("deploy_to_production", module=MODULE).status_code == 409

    settings.SITE_REMOTE, settings.SITE_REPOSITORY = "", repository.folder
    fetch_sites()

    assert crew.publish().state == "published"
