import pytest

from guanghu.demo.site import name_approvers
from tests.approvals.cast import Crew, Repository


@pytest.fixture
def repository(settings, tmp_path):
    settings.SITE_REPOSITORY = tmp_path / "site"
    return Repository(settings.SITE_REPOSITORY)


@pytest.fixture
def crew(team, api, visit, repository, settings):
    """小草莓 may release status-board, 肥猫 and 桔子 approve it, and nothing is live yet."""
    settings.WRITES_PER_MINUTE = 1000
    name_approvers()
    return Crew(api, visit, repository)


@pytest.fixture
def no_child(monkeypatch):
    """Exports and reviews run in this process, where a test's patches reach them."""
    monkeypatch.setattr("approvals.jobs.in_child", lambda work, *arguments, **_: work(*arguments))
