"""The official MCP client, against the endpoint under Daphne."""

import asyncio
import base64
import json
from datetime import timedelta

import httpx
import httpx2
import pytest
from django.utils import timezone
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from accounts.models import KeptAnswer
from audit.models import Entry
from mindspace.models import Capability, Tool
from tests.support.doors import PATIENCE, at_once
from tests.support.files import ok, picture, refusal


class Agent:
    def __init__(self, capability):
        self.capability = capability

    def _ask(self, question):
        async def session():
            bearer = {"Authorization": f"Bearer {self.capability['accessToken']}"}
            options = {"headers": bearer, "timeout": PATIENCE, "trust_env": False, "verify": False}
            async with (
                httpx2.AsyncClient(**options) as http,
                Client(streamable_http_client(self.capability["mcpUrl"], http_client=http)) as mcp,
            ):
                return await question(mcp)

        return asyncio.run(session())

    def tools(self):
        return [tool.name for tool in self._ask(lambda mcp: mcp.list_tools()).tools]

    def call(self, tool, **arguments):
        return self._ask(lambda mcp: mcp.call_tool(tool, arguments))

    def does(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    def is_refused(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text


def test_an_agent_reads_writes_edits_and_publishes(each_place, space, visit):
    me = space()
    package = me.ensure()
    me.upload("大纲.md", "第一章\r\n".encode(), packageId=package)
    capability = me.grant(package, allowedTools=Tool.values)
    agent, run = Agent(capability), capability["agentRunId"]
    assert capability["workspaceRef"] == "mindspace://users/TCS-0002/conversations/s1"

    assert agent.tools() == ["read_file", "write_file", "edit_file", "publish_page"]
    assert json.loads(agent.does("read_file"))["files"][0]["path"] == "大纲.md"
    assert agent.does("read_file", path="./大纲.md") == "第一章\r\n"
    agent.does("write_file", path="site/index.html", content="<h1>草稿</h1>")
    assert me.artifacts(package)[-1]["kind"] == "public_html"
    agent.does("edit_file", path="site/index.html", old_text="草稿", new_text="定稿")
    published = json.loads(agent.does("publish_page", path="site/index.html"))

    assert visit().get(published["canonicalUrl"]).text == "<h1>定稿</h1>"
    versions = ok(me.get(f"/pages/{published['pageId']}"))["versions"]
    assert [(each["version"], each["agentRunId"]) for each in versions] == [(2, run), (1, run)]
    audited = [
        (entry.operation, entry.after["run_id"]) for entry in Entry.objects.filter(door="mcp")
    ]
    assert audited == [("publish_page", run), ("save_file", run), ("save_file", run)]


def test_an_agent_makes_and_sees_images_and_other_files(each_store, space):
    me = space()
    package = me.ensure()
    agent, encoded = Agent(me.grant(package)), base64.b64encode(picture()).decode()
    agent.does("write_file", path="图.png", content=encoded, encoding="base64")
    agent.does("write_file", path="data.json", content='{"a": 1}')

    kinds = [each["kind"] for each in me.artifacts(package)]
    assert kinds == ["generated_image", "thumbnail", "generated_file"]
    assert agent.call("read_file", path="图.png").content[0].data == encoded
    assert agent.does("read_file", path="data.json") == '{"a": 1}'
    assert "base64" in agent.is_refused("write_file", path="b.png", content="图", encoding="base64")


def test_an_edit_that_does_not_match_exactly_once_changes_nothing(space, stored):
    me = space()
    package = me.ensure()
    asset = me.upload("稿.txt", "\ufeff哈哈哈\r\n完".encode(), packageId=package)
    agent = Agent(me.grant(package))

    for old, reason in [
        ("嘿", "没有出现"),
        ("", "没有出现"),
        ("哈", "不止一处"),
        ("哈哈", "不止一处"),
    ]:
        sentence = agent.is_refused("edit_file", path="稿.txt", old_text=old, new_text="x")
        assert reason in sentence and "没有改动" in sentence
    assert len(stored()) == 1

    agent.does("edit_file", path="稿.txt", old_text="完", new_text="待续")
    assert me.get(asset["canonicalUrl"]).content == "\ufeff哈哈哈\r\n待续".encode()


def test_simultaneous_edits_lose_none_that_was_acknowledged(space):
    me = space()
    package = me.ensure()
    asset = me.upload("a.txt", b"abcd", packageId=package)
    agent = Agent(me.grant(package))

    def edit(old):
        return lambda: agent.call("edit_file", path="a.txt", old_text=old, new_text=old.upper())

    results = zip("abcd", at_once(map(edit, "abcd")), strict=True)
    expected = "".join(old if result.is_error else old.upper() for old, result in results)
    assert me.get(asset["canonicalUrl"]).text == expected != "abcd"


def test_a_tool_that_was_not_granted_is_neither_offered_nor_run(space):
    me = space()
    package = me.ensure()
    page = me.page(packageId=package)
    capability = me.grant(package)
    agent, over_http = Agent(capability), space(token=capability["accessToken"])

    assert agent.tools() == capability["allowedTools"] == ["read_file", "write_file", "edit_file"]
    assert "没有获准" in agent.is_refused("publish_page", path="report.html")
    assert refusal(over_http.post(f"/pages/{page['pageId']}/publish"))[0] == 403
    assert Entry.objects.filter(operation="publish_page", outcome="denied").count() == 2

    editor = Agent(me.grant(package, allowedTools=["edit_file"]))
    editor.does("edit_file", path="report.html", old_text="第一版", new_text="第二版")
    assert "没有获准" in editor.is_refused("read_file", path="report.html")


def test_tools_follow_the_present_level_and_policy(space, team, settings):
    me = space("小草莓", level=1)
    package = me.ensure()
    agent = Agent(me.grant(package, allowedTools=Tool.values))

    settings.AGENT_TOOLS = ["read_file", "write_file"]
    assert agent.tools() == ["read_file", "write_file"]
    team("小草莓", level=0)
    assert agent.tools() == me.grant(package)["allowedTools"] == ["read_file"]
    assert "Level 1" in agent.is_refused("write_file", path="a.txt", content="x")


def test_a_capability_from_the_sandbox_never_publishes_to_the_world(space, team):
    me = space(environment="preview")
    package = me.ensure()
    me.page(packageId=package)
    agent = Agent(me.grant(package, allowedTools=["publish_page"]))
    team("冰朔", environment="production")
    assert json.loads(agent.does("publish_page", path="report.html"))["audience"] == "members"


@pytest.mark.parametrize("end", ["expired", "revoked", "deactivated", "package deleted"])
def test_a_token_stops_working(space, team, end):
    me = space("小草莓", level=1)
    package = me.ensure()
    capability = me.grant(package)
    over_http = space(token=capability["accessToken"])
    ok(over_http.get("/assets"))

    if end == "expired":
        Capability.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif end == "revoked":
        ok(me.delete(f"/capabilities/{capability['agentRunId']}"))
    elif end == "deactivated":
        team("小草莓", is_active=False)
    else:
        ok(me.delete(f"/conversation-packages/{package}"))

    assert refusal(over_http.get("/assets"))[0] == 401
    assert over_http.post(capability["mcpUrl"], json={}).status_code == 401
    with pytest.raises(ExceptionGroup):
        Agent(capability).tools()


def test_a_capability_opens_its_package_and_nothing_else(space, site):
    me = space()
    package, other = me.ensure("s1"), me.ensure("s2")
    secret = me.upload("secret.txt", packageId=other)["assetId"]
    capability = me.grant(package, allowedTools=Tool.values)
    agent, over_http = Agent(capability), space(token=capability["accessToken"])

    for path in ("secret.txt", secret):
        assert "没有" in agent.is_refused("read_file", path=path)
    for path in ("../s2/secret.txt", "/secret.txt"):
        assert "相对路径" in agent.is_refused("write_file", path=path, content="x")
    own = over_http.upload("notes.txt")
    assert own["agentRunId"] == capability["agentRunId"]
    assert [each["assetId"] for each in me.artifacts(package)] == [own["assetId"]]
    assert ok(over_http.get("/assets"))["count"] == 1
    home = f"/conversation-packages/{package}"
    for response, status in [
        (over_http.get(f"/conversation-packages/{other}/manifest"), 404),
        (over_http.get(f"/assets/{secret}/download"), 404),
        (over_http.send_file("a.txt", b"x", packageId=other), 404),
        (over_http.post(f"{home}/artifacts", json={"assetId": secret}), 404),
        (over_http.get("/spaces/current"), 403),
        (over_http.post(f"{home}/capabilities"), 403),
        (over_http.post(f"/assets/{own['assetId']}/signed-url"), 403),
        (over_http.delete(f"/assets/{own['assetId']}"), 403),
        (over_http.get(f"{site}/api/tickets"), 401),
        (me.post(capability["mcpUrl"], json={}), 401),
        (httpx.post(capability["mcpUrl"], json={}, trust_env=False), 401),
        (space(token=capability["accessToken"][:-64] + "0" * 64).get("/assets"), 401),
    ]:
        assert response.status_code == status, response.request


def test_an_agent_is_told_when_a_name_means_two_files(space):
    me = space()
    package = me.ensure()
    first, _ = (me.upload("a.txt", content, packageId=package) for content in (b"one", b"two"))
    agent = Agent(me.grant(package))

    assert first["assetId"] in agent.is_refused("write_file", path="a.txt", content="x")
    assert agent.does("read_file", path=first["assetId"]) == "one"


def test_the_token_is_stored_nowhere(space):
    me = space()
    path = f"/conversation-packages/{me.ensure()}/capabilities"
    first, again = (ok(me.post(path, headers={"Idempotency-Key": "k"})) for _ in range(2))
    rows = [list(model.objects.values()) for model in (Capability, KeptAnswer, Entry)]
    assert first == again and first["accessToken"][-64:] not in str(rows)
