"""The released version, and a team's working life in it, all through its own doors."""

import re
from contextlib import ExitStack

from tests.support.doors import Visitor, wait_until
from tests.support.files import Space, ok, picture
from tests.support.installing import ROOT, install, run

COMMIT = "47b1d2f"
DIRECTIVE = "ZY-OPS-2027-0102-001"
MODULES = ["writing-workspace", "status-board"]
PAGE = "<!doctype html><h1>人物表</h1>"
FILES = {"封面.png": picture(), "大纲.txt": "第一章　湖".encode("gbk")}


def installed():
    """Its `guanghu` command. It never changes, so the environment is kept for the next run."""
    venv = ROOT / ".venv" / f"released-{COMMIT}"
    if not (venv / "bin/guanghu").exists():
        commit = run("git", "-C", ROOT, "rev-parse", COMMIT).strip()
        lock = run("git", "-C", ROOT, "show", f"{commit}:requirements.lock")
        install(f"git+{ROOT.as_uri()}@{commit}", lock, venv)
    return venv / "bin/guanghu"


class Team(ExitStack):
    """People whose tokens and sessions outlast the server that they were made on."""

    def __init__(self, installation):
        super().__init__()
        url = installation.url
        self.manager = self.enter_context(installation.api("TCS-0002"))
        self.owner = self.enter_context(installation.api("DEV-005"))
        self.learner = self.enter_context(installation.api("DEV-001"))
        self.space = self.enter_context(Space(url, self.manager.headers["Authorization"]))
        self.stranger = self.enter_context(Visitor(url))
        self.browsers = {n: installation.visit(n) for n in ("TCS-0002", "DEV-002", "DEV-010")}
        for browser in self.browsers.values():
            self.callback(browser.close)

    def release_of(self, module):
        return self.manager.data("query_deployments", module=module)["results"][0]

    def await_release(self, module, state):
        wait_until(lambda: self.release_of(module)["status"] == state)
        return self.release_of(module)

    def approve(self, number, release):
        browser = self.browsers[number]
        csrf = {"X-CSRFToken": browser.cookies["csrftoken"]}
        ok(
            browser.post(
                f"/api/approval/{release}/decide", json={"decision": "approved"}, headers=csrf
            )
        )

    def directive(self):
        return self.manager.data("query_receipts", instruction_id=DIRECTIVE)["directive"]

    def parked_jobs(self):
        page = self.browsers["TCS-0002"].get("/admin/integrations/job/?state__exact=parked").text
        return re.findall(r'name="_selected_action" value="(\d+)"', page)

    def settle_in(self):
        self.manager.data("set_permission_level", dev_id="DEV-005", level=2)
        self.manager.data("set_permission_level", dev_id="DEV-001", level=1)
        self.owner.data("switch_environment", environment="production")

    def work(self, hub, notion):
        self._keep_records()
        self._keep_files()
        self._release()
        self._leave_things_unfinished(hub, notion)

    def _keep_records(self):
        manager = self.manager
        self.owner.data("update_dev_status", status="写第三章")
        self.owner.data("submit_syslog", content="看板接口联调完成", type="功能完成")
        self.learner.data("create_ticket", title="练习")
        manager.data("log_maintenance", content="证书已续期")
        manager.data("submit_receipt", instruction_id="ZY-OLD-2026-1231-001", content="做完了")
        self.ticket = self.owner.data(
            "create_ticket", title="=1+1 😀 白屏", description="两行\n文字", module="status-board"
        )["id"]
        manager.data("update_ticket", ticket=self.ticket, assignee="DEV-002", note="先看日志")
        manager.data("update_ticket", ticket=self.ticket, status="已完成", priority="P0")
        self.closing = self._last_entry()
        self.deleted = manager.data("create_ticket", title="建错了")["id"]
        manager.data("delete_ticket", ticket=self.deleted)
        self.deletion = self._last_entry()
        self.first_answer = ok(self.send_once())

    def _last_entry(self):
        return self.manager.listed("id", "query_audit", dev_id="TCS-0002")[0]

    def send_once(self):
        once = {"Idempotency-Key": "before-the-upgrade"}
        return self.manager.post("/api/tickets/create", json={"title": "只此一张"}, headers=once)

    def _keep_files(self):
        space = self.space
        self.package = space.ensure("volume-1")
        self.assets = {n: space.upload(n, it, packageId=self.package) for n, it in FILES.items()}
        self.page = space.page("人物表", PAGE, packageId=self.package)
        self.publication = space.publish(self.page)["canonicalUrl"]
        ok(space.patch(f"/pages/{self.page['pageId']}", json={"html": "<h1>还没公开</h1>"}))
        self.signed = ok(space.post(f"/assets/{self.assets['大纲.txt']['assetId']}/signed-url"))[
            "url"
        ]
        self.capability = space.grant(self.package)["accessToken"]

    def _release(self):
        """One module is published, and another has one of its two approvals."""
        self.manager.data("deploy_to_production", module="writing-workspace")
        self.await_release("writing-workspace", "unconfirmed")
        self.manager.data("confirm_preview", module="writing-workspace")
        self.approve("DEV-002", self.await_release("writing-workspace", "awaiting_approval")["id"])
        self.await_release("writing-workspace", "published")

        steps = (
            "1. 写SYSLOG：开始上线\n2. 上线 status-board\n3. 把1号工单改成P0\n4. 写SYSLOG：上线了"
        )
        self.manager.data("run_directive", instruction_id=DIRECTIVE, content=steps)
        self.await_release("status-board", "unconfirmed")
        self.manager.data("confirm_preview", module="status-board")
        self.waiting = self.await_release("status-board", "awaiting_approval")
        self.approve("DEV-002", self.waiting["id"])
        wait_until(lambda: "等待授权" in str(self.manager.data("query_receipts")))

    def _leave_things_unfinished(self, hub, notion):
        wait_until(lambda: len(hub.files()) > 1)  # an earlier broadcast
        hub.protected.add("main")
        self.manager.data("create_broadcast", content="今晚停机", target="DEV-002")
        self.parked = wait_until(self.parked_jobs)
        hub.protected.clear()

        wait_until(lambda: "只此一张" in titles_in(notion))
        notion.stop()
        self.manager.data("create_ticket", title="Notion 停着时建的")

        assert self.manager.say(f"{self.ticket}号工单怎么样了")["status"] == "done"
        assert self.owner.say("建个工单")["status"] == "ask"


def titles_in(notion):
    return [row["工单标题"] for row in notion["光湖 · 工单"].rows()]
