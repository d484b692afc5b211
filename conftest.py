import os

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.support.database",
    "tests.support.lock_watch",
    "tests.support.site",
    "tests.support.browser",
    "tests.support.installation",
    "tests.support.github",
    "tests.support.messengers",
    "tests.support.notices",
    "tests.support.notion",
    "tests.support.onboarding",
    "tests.support.releases",
    "tests.support.stores",
    "tests.support.tiers",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there hides a test that should have run."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report
