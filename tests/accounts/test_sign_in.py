import pytest
from django.test import Client

from accounts.errors import Conflict
from accounts.people import set_active
from audit.models import Entry
from audit.origin import the_system
from tests.support.database import PASSWORD
from tests.support.doors import at_once, refusal
from tests.support.state import earlier, last_entry


@pytest.mark.parametrize("typed", ["DEV-005", "dev-005", "ＤＥＶ－００５", " dev 005 "])
def test_a_number_signs_in_however_it_is_typed(visit, typed):
    browser = visit()
    browser.submit("/login", number=typed, password=PASSWORD)
    assert "小草莓" in browser.read("/account")
    assert Entry.objects.get(operation="sign_in").actor == "DEV-005"


@pytest.mark.parametrize(
    ("number", "password"),
    [("DEV-005", "wrong"), ("DEV-404", PASSWORD), ("DEV-001", PASSWORD), ("AG-SY-01", PASSWORD)],
    ids=["wrong password", "nobody", "deactivated", "agent"],
)
def test_every_failure_gets_the_same_words_and_is_audited(visit, team, number, password):
    team("页页", is_active=False)
    browser = visit()
    assert "编号或密码不对" in browser.submit("/login", number=number, password=password).text
    assert not browser.is_signed_in
    assert (last_entry().operation, last_entry().outcome) == ("sign_in", "denied")


def test_a_password_typed_into_the_wrong_box_is_not_kept(visit):
    visit().submit("/login", number=PASSWORD, password="DEV-005")
    assert PASSWORD not in str(list(Entry.objects.values()))


def attempt(number, password, address="192.0.2.1"):
    """In process, which lets a test say where the request comes from."""
    client = Client(headers={"Host": "localhost"}, REMOTE_ADDR=address)
    return client.post("/login", {"number": number, "password": password}).status_code


def test_failures_are_throttled_by_account_and_address_together(team):
    for typed in ["DEV-005", "dev-005", "dev5", "ＤＥＶ－００５", "小草莓"]:
        assert attempt(typed, "wrong") == 200
    assert attempt("DEV-005", PASSWORD) == 429
    assert attempt("DEV-005", PASSWORD, address="192.0.2.2") == 302
    assert attempt("DEV-002", PASSWORD) == 302


@pytest.mark.parametrize(
    ("behind_proxy", "peer", "real", "forwarded", "seen"),
    [
        (True, "127.0.0.1", "192.0.2.7", "192.0.2.7", "192.0.2.7"),
        (True, "172.18.0.1", "192.0.2.7", "192.0.2.66, 192.0.2.7", "192.0.2.7"),
        (True, "127.0.0.1", "192.0.2.66", "192.0.2.7", "127.0.0.1"),  # the visitor typed one
        (True, "127.0.0.1", "", "", "127.0.0.1"),
        (False, "127.0.0.1", "192.0.2.66", "192.0.2.66", "127.0.0.1"),
    ],
)
def test_a_proxy_s_word_for_the_address(team, settings, behind_proxy, peer, real, forwarded, seen):
    settings.BEHIND_PROXY = behind_proxy
    headers = {"Host": "localhost", "X-Real-IP": real, "X-Forwarded-For": forwarded}
    Client(headers=headers, REMOTE_ADDR=peer).post(
        "/login", {"number": "DEV-005", "password": "no"}
    )
    assert Entry.objects.get(operation="sign_in").arguments == {"address": seen}


def test_the_throttle_lifts(team):
    with earlier(minutes=11):
        assert [attempt("DEV-005", "wrong") for _ in range(6)][-1] == 429
    assert attempt("DEV-005", PASSWORD) == 302


def test_a_burst_of_failures_is_counted_too(visit):
    browser = visit()
    browser.get("/login")
    responses = at_once([lambda: browser.submit("/login", number="DEV-005", password="no")] * 8)
    assert sorted(response.status_code for response in responses) == [200] * 5 + [429] * 3


def test_a_stranger_signs_in_first_and_then_gets_the_page(visit):
    browser = visit()
    for path in ["/", "/account", "/audit", "/logs", "/admin/", "/tickets?priority=P0"]:
        form = browser.get(path)
        assert "欢迎来到光湖" in form.text
    arrived = browser.submit(str(form.url), number="DEV-005", password=PASSWORD)
    assert arrived.url.raw_path == b"/tickets?priority=P0"


@pytest.mark.parametrize(
    "wanted", ["https://example.invalid/", "//example.invalid", "/\\example.invalid"]
)
def test_signing_in_never_leads_off_the_site(team, wanted):
    fields = {"number": "DEV-005", "password": PASSWORD}
    client = Client(headers={"Host": "localhost"})
    assert client.post("/login", fields, query_params={"next": wanted}).url == "/"


def test_signing_out_takes_a_post_and_ends_the_session_for_good(visit):
    browser, copy = visit("小草莓"), visit()
    copy.cookies.update(browser.cookies)
    assert browser.get("/logout").status_code == 405
    assert browser.post("/logout").status_code == 403
    assert copy.is_signed_in
    browser.submit("/logout")
    assert not copy.is_signed_in
    assert last_entry().operation == "sign_out"


def test_deactivation_shuts_every_door(visit, api, team):
    browser, caller = visit("小草莓"), api("小草莓")
    set_active(the_system(), team("小草莓"), False)
    assert not browser.is_signed_in
    refusal(caller.get("/api/tickets"), 401)


def test_the_last_manager_cannot_be_deactivated(team):
    with pytest.raises(Conflict, match="最后一位"):
        set_active(the_system(), team("冰朔"), False)


def test_signing_in_after_a_form_leads_back_to_its_page(visit, site):
    stranger = visit()
    stranger.headers["Referer"] = f"{site}/audit?keyword=x"
    assert stranger.submit("/chat/new").url.params["next"] == "/audit?keyword=x"

    fragment = stranger.get("/chat/list/1", headers={"HX-Request": "true"})
    assert fragment.headers["HX-Redirect"].startswith("/login?next=/audit")
