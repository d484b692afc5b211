import pytest

from audit.models import Entry
from tests.support.files import API, ok, refusal


def furnish(me):
    package = me.ensure()
    page = me.page(packageId=package)
    publication = me.publish(page)["publicationId"]
    return package, page["assetId"], page["pageId"], publication


def reads(package, asset, page, publication):
    tails = ["", "/manifest", "/zip"]
    return [f"/conversation-packages/{package}{tail}" for tail in tails] + [
        *(f"/assets/{asset}", f"/assets/{asset}/download", f"/assets?packageId={package}"),
        *(f"/pages/{page}", f"/publications/{publication}"),
    ]


def changes(me, package, asset, page, publication):
    """Every write to something that exists, in an order in which all can succeed."""
    home = f"/conversation-packages/{package}"
    yield me.send_file("a.html", b"new", assetId=asset)
    yield me.patch(f"/pages/{page}", json={"html": "new"})
    yield me.post(f"/pages/{page}/publish")
    yield me.post(f"{home}/artifacts", json={"assetId": asset, "role": "cover"})
    yield me.delete(f"/publications/{publication}")
    yield me.delete(f"/assets/{asset}")
    yield me.patch(home, json={"status": "archived"})
    yield me.delete(home)


def additions(me, package, asset):
    yield me.post("/conversation-packages/ensure", json={"sessionId": "new"})
    yield me.send_file("a.txt", b"x", packageId=package)
    yield me.post("/pages", json={"title": "t", "html": "x", "packageId": package})
    yield me.post(f"/assets/{asset}/signed-url")


def statuses(responses):
    return {response.status_code for response in responses}


def test_another_persons_ids_are_not_found_even_by_a_manager(space, visit):
    owner, manager = space("肥猫", level=2, environment="production"), space("冰朔")
    ids = package, asset, *_ = furnish(owner)

    assert statuses(map(owner.get, reads(*ids))) == {200}
    assert statuses(map(manager.get, reads(*ids))) == {404}
    assert statuses(changes(manager, *ids)) == {404}
    assert statuses(list(additions(manager, package, asset))[1:]) == {404}
    assert manager.post(f"/conversation-packages/{package}/capabilities").status_code == 404
    assert ok(manager.get("/assets"))["count"] == ok(manager.get("/pages"))["count"] == 0
    assert statuses(visit().get(API + path) for path in reads(*ids)) == {401}
    for path in (f"/mindspace/files/{asset}", f"/mindspace/packages/{package}"):
        assert visit("冰朔").get(path).status_code == 404


@pytest.mark.parametrize(
    ("level", "environment", "status"),
    [
        (0, "preview", 403),
        (0, "production", 403),
        (1, "preview", 200),
        (1, "production", 403),
        (2, "preview", 200),
        (2, "production", 200),
    ],
)
def test_writes_follow_the_levels_and_are_audited(space, level, environment, status):
    ids = furnish(space("小草莓", level=1))
    me = space("小草莓", level=level, environment=environment)
    assert statuses(map(me.get, reads(*ids))) == {200}
    earlier = Entry.objects.first().pk

    answers = [*additions(me, *ids[:2]), *changes(me, *ids)]
    assert statuses(answers) == {status}
    entries = Entry.objects.filter(pk__gt=earlier).values_list("actor", "environment", "outcome")
    assert list(entries) == [("DEV-005", environment, "done" if status == 200 else "denied")] * 12


def test_the_sandbox_cannot_touch_real_files(space, stored):
    ids = furnish(space())
    practising = space(environment="preview")
    before = practising.artifacts(ids[0]), stored()

    assert statuses(changes(practising, *ids)) == {403}
    assert (practising.artifacts(ids[0]), stored()) == before
    assert practising.upload("practice.txt", packageId=ids[0])["sandbox"]


def test_files_have_a_rate_limit_of_their_own(space, api, settings):
    settings.FILE_WRITES_PER_MINUTE = 12
    me = space()
    for _ in range(12):
        me.upload("a.txt")
    limited = me.send_file("a.txt", b"x")

    assert refusal(limited)[0] == 429 and 0 < int(limited.headers["Retry-After"]) <= 60
    assert api("冰朔").run("create_ticket", title="still allowed").status_code == 200


def test_a_browser_session_needs_its_csrf_token(visit):
    browser, ensure = visit("冰朔"), f"{API}/conversation-packages/ensure"
    assert refusal(browser.post(ensure, json={"sessionId": "s"}))[0] == 403
    token = {"X-CSRFToken": browser.cookies["csrftoken"]}
    ok(browser.post(ensure, json={"sessionId": "s"}, headers=token))


def test_malformed_requests_get_a_sentence(space):
    me, json = space(), {"Content-Type": "application/json"}
    ensure = "/conversation-packages/ensure"
    for response, status in [
        (me.post(ensure, content=b"{", headers=json), 400),
        (me.post(ensure, content=b"[" * 100_000, headers=json), 400),
        (me.post(ensure, content=b'{"sessionId": "s", "title": "\\ud800"}', headers=json), 400),
        (me.post(ensure, json={"sessionId": "s", "title": "\0"}), 400),
        (me.post(ensure, json={"sessionId": "s" * 2**20}), 413),
        (me.get("/assets", params={"page": "x"}), 400),
        (me.get("/assets/%00"), 404),
        (me.get("/nothing"), 404),
        (me.put("/pages"), 405),
    ]:
        assert response.status_code == status and response.json()["message"]


def test_a_query_with_too_many_fields_is_refused_by_name(space):
    answer = space().get("/assets", params={f"a{n}": "" for n in range(1001)})
    assert (answer.status_code, answer.json()["message"]) == (400, "请求里的参数太多了。")
