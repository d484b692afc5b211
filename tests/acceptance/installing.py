"""`make test-install`: the main job, from an install of what is committed, outside the checkout.

It downloads the dependencies, so `make test` leaves it out.
"""

import re
import sys

import pytest

from tests.support.doors import wait_until
from tests.support.installing import ROOT, Installed, install, run


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job(source, tmp_path):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, ROOT)
        (package,) = tmp_path.glob("guanghu-*.whl")
    program = install(package, (ROOT / "requirements.lock").read_text(), tmp_path / "venv")

    installed = Installed(program, tmp_path / "data").start()
    try:
        browser = installed.visit("TCS-0002")
        with browser.tab() as tab:
            assert "建好了" in tab.say("帮我建一个工单，标题是测试工单")
            tab.say("生成PDF周报")
            wait_until(lambda: ".pdf" in browser.get(f"/chat/{tab.conversation}").text)
            assert "测试工单" in browser.get("/tickets").text
            for page in ["/", "/admin/", "/api/docs", "/sites/production/status-board/"]:
                markup = browser.get(page).raise_for_status().text
                for asset in re.findall(r'"(/static/[^"]+)"', markup):
                    browser.get(asset).raise_for_status()
    finally:
        installed.stop()
    assert "审计链完整" in installed.output("audit", "verify")
