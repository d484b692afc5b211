from drf_spectacular.validation import validate_schema
from jsonschema import Draft202012Validator
from playwright.sync_api import expect

from intents.registry import OPERATIONS


def test_the_schema_is_valid_and_holds_every_operation(manager):
    schema = manager.get("/api/schema").json()
    validate_schema(schema)
    wanted = {f"/api/operations/{name}" for name in OPERATIONS} | {"/api/chat", "/api/tools"}
    assert wanted <= set(schema["paths"])
    create = schema["paths"]["/api/tickets/create"]["post"]
    assert create["requestBody"]["content"]["application/json"]["schema"]["required"] == ["title"]
    assert [each["name"] for each in create["parameters"]] == ["Idempotency-Key"]


def test_tools_describe_their_arguments_as_json_schema(manager):
    tools = {tool["name"]: tool for tool in manager.get("/api/tools").json()["data"]["results"]}
    for tool in tools.values():
        Draft202012Validator.check_schema(tool["parameters"])
    ticket = Draft202012Validator(tools["create_ticket"]["parameters"])
    assert ticket.is_valid({"title": "a", "priority": "P0", "module": "frontend"})
    for bad in [{}, {"title": "a" * 20_001}, {"title": "a", "priority": "P9"}]:
        assert not ticket.is_valid(bad)
    assert tools["delete_ticket"]["dangerous"] and not tools["create_ticket"]["dangerous"]


def test_the_browsable_page_needs_nothing_from_elsewhere(page_of, site):
    page, fetched = page_of("冰朔"), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/api/docs")
    expect(page.locator('[data-path="/api/tickets/create"]')).to_be_visible()
    assert [url for url in fetched if not url.startswith((site, "data:"))] == []
