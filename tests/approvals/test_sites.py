"""What a built-in site answers, at its own origin and on the app's host."""

import random
from datetime import timedelta

import pytest

from accounts.models import Module
from approvals.models import Blob
from approvals.sites import folder, origins, packing
from mindspace import storage
from tests.approvals.cast import MODULE, Link, page, state_of, told
from tests.approvals.test_admin import waive
from tests.approvals.test_tianyan import GITHUB_TOKEN
from tests.support.state import ahead

LIVE = f"/sites/production/{MODULE}/"


@pytest.fixture
def show(crew):
    """`show(files)` previews them, with an entry page, and gives the preview's address."""
    return lambda files: crew.link_to(crew.preview({"index.html": "首页"} | files))


def test_files_are_served_as_committed_at_the_root_of_their_own_origin(crew, show):
    types = {
        "index.html": "text/html; charset=utf-8",
        "第一 章.html": "text/html; charset=utf-8",
        "a.mjs": "text/javascript; charset=utf-8",
        "a.woff2": "font/woff2",
        "a.wasm": "application/wasm",
        "LICENSE": "application/octet-stream",
        "api/mindspace/v1/a.txt": "text/plain; charset=utf-8",
        "static/logo.svg": "image/svg+xml; charset=utf-8",
    }
    site = show({name: name for name in types})

    for name, kind in types.items():
        response = crew.open(site + name)
        assert (response.text, response.headers["Content-Type"]) == (name, kind)
        assert not {"content-security-policy", "set-cookie"} & response.headers.keys()
    for of_the_app in ("login", "api/tools", "healthz", "admin/"):
        assert crew.open(site + of_the_app).status_code == 404
    assert crew.open(site, "POST").status_code == 405


@pytest.mark.parametrize("encoding", ["gbk", "big5"])
def test_no_header_overrules_a_pages_own_charset(crew, show, encoding):
    content = f'<meta charset="{encoding}">天眼'.encode(encoding)

    response = crew.open(show({"index.html": content}))

    assert (response.content, response.headers["Content-Type"]) == (content, "text/html")


def test_addresses_work_as_on_other_static_hosts(crew, show):
    site = show({"a.html": "甲", "b/index.html": "乙", "404.html": "迷路了", "empty.txt": ""})

    assert crew.open(f"{site}a").text == crew.open(f"{site}{MODULE}/a.html").text == "甲"
    assert crew.open(f"{site}b?x=1").address == f"{site}b/?x=1"
    assert crew.open(f"{site}empty.txt").status_code == 200
    lost = crew.open(f"{site}nowhere%00")
    assert (lost.status_code, lost.text) == (404, "迷路了")


def test_a_folder_gets_its_slash_whatever_its_name_ends_in(crew, show):
    site = show({"name-index/index.html": "人名索引"})
    assert crew.open(f"{site}name-index").address == f"{site}name-index/"


def test_a_single_page_app_gets_its_routes_but_not_its_missing_files(crew, show):
    entry = '<script src="/app.js"></script>'
    site = show({"index.html": entry, "app.js": "history.pushState()", "terms.html": "条款"})

    for route in ("drafts/3", "u/zhang.san", f"{MODULE}/drafts/"):
        assert crew.open(site + route).text == entry
    for missing in ("assets/old.js", "abuot.html", ".env"):
        assert crew.open(site + missing).status_code == 404
    assert crew.open(show({"app.js": "hello()"}) + "drafts/3").status_code == 404


def test_another_modules_folder_leads_to_its_live_site(crew, show, api):
    crew.publish({"index.html": "线上", "a b.html": "甲"}, by=api("冰朔"), module="user-center")
    crew.commit("还没上线", module="user-center")
    site = show({"user-center/own.html": "自己的"})

    there = crew.open(f"{site}user-center/a%20b.html?x=1")
    assert (there.text, there.address.host) == ("甲", "user-center.localhost")
    assert there.address.query == b"x=1"
    assert crew.open(f"{site}user-center/").text == "线上"
    assert crew.open(f"{site}user-center/own.html").text == "自己的"


def test_the_old_address_leads_a_browser_on_and_still_answers_a_program(crew):
    crew.publish({"index.html": "一", "a.txt": "甲"})

    assert crew.open(f"{LIVE}a.txt").address.host == f"{MODULE}.localhost"
    answer = crew.stranger.get(f"{LIVE}a.txt")
    policy = answer.headers["Content-Security-Policy"]
    assert answer.text == "甲" and "sandbox" in policy and "allow-same-origin" not in policy


def test_one_setting_puts_the_sites_under_a_wildcard_domain(crew, settings):
    crew.publish("一")
    settings.SITES_DOMAIN = "sites.example.net"

    answer = crew.open(LIVE)

    assert (answer.address.host, answer.text) == (f"{MODULE}.sites.example.net", page("一"))


def test_with_only_an_ip_address_sites_are_confined_folders_of_the_app(crew, show, settings):
    settings.ALLOWED_HOSTS = ["*"]  # as `start --host 0.0.0.0` makes it
    link = show({"index.html": "<!doctype html><script>localStorage.a</script>"})

    answer = crew.open(link.removeprefix(settings.PUBLIC_URL))

    assert answer.text.startswith('<!doctype html><script src="/static/approvals/site-storage')
    assert "sandbox" in answer.headers["Content-Security-Policy"]
    assert "刷新后不会保留" in told("小草莓")


def test_a_preview_opens_for_members_and_by_a_link_that_expires(crew):
    first = crew.preview("一")
    link, pinned = crew.link_to(first), f"/sites/commit/{first.commit}/{MODULE}/"
    crew.preview("二")
    ways_in = [f"/sites/preview/{MODULE}/", pinned, f"/sites/release/{first.pk}/"]

    assert [crew.stranger.get(way).url.path for way in ways_in] == ["/login"] * 3
    assert [crew.browser_of("花尔").get(way).text for way in ways_in] == [*map(page, "二一一")]
    assert crew.open(link).text == page("一")
    assert crew.open(link).headers["Referrer-Policy"] == "same-origin"
    guessed = link.replace(f"preview-{first.pk}-", f"preview-{first.pk + 1}-")
    assert crew.open(guessed).status_code == 404
    with ahead(minutes=origins.LINK_LIFE / timedelta(minutes=1) + 1):
        assert "过期" in crew.open(link).text
        assert crew.browser_of("花尔").get(pinned).text == page("一")


def test_a_browser_sees_a_new_version_at_once(crew):
    crew.publish("一")
    cached = {"If-None-Match": crew.open(LIVE).headers["ETag"]}

    assert crew.open(LIVE, **cached).status_code == 304
    crew.publish("二")
    assert crew.open(LIVE, **cached).text == page("二")


def test_any_range_gives_those_bytes_and_reads_no_others(crew, show, monkeypatch):
    chance = random.Random(17)
    video = chance.randbytes(3 * storage.CHUNK + 5)
    address = show({"a.txt": "前", "b.mp4": video, "c.txt": "后"}) + "b.mp4"
    stream, read = storage.stream, []
    monkeypatch.setattr(storage, "stream", lambda key, part: read.append(part) or stream(key, part))
    spans = [sorted(chance.sample(range(len(video)), 2)) for _ in range(8)]
    asked = {f"{first}-{last}": video[first : last + 1] for first, last in [*spans, (0, 1)]}

    for span, wanted in (
        asked | {"-7": video[-7:], "9-": video[9:], "9-9999999": video[9:]}
    ).items():
        part = crew.open(address, Range=f"bytes={span}")
        assert (part.status_code, part.content, len(read[-1])) == (206, wanted, len(wanted))
    assert crew.open(address, Range=f"bytes={len(video)}-").status_code == 416
    assert crew.open(address, Range="bytes=0-1", **{"If-Range": '"old"'}).content == video
    assert crew.open(address, "HEAD").headers["Content-Length"] == str(len(video))


def test_a_store_that_has_lost_a_file_is_named(crew, show):
    site = show({})
    storage.delete(Blob.objects.get().pack)

    assert crew.open(site).status_code == 503


def test_links_are_followed_only_within_the_folder_and_keys_are_never_served(crew, show, tmp_path):
    (tmp_path / "private.txt").write_text("私密")
    unserved = {
        "absolute.txt": Link(tmp_path / "private.txt"),
        "sibling.txt": Link("../other/private.txt"),
        "disguised.txt": Link(".env"),
        ".env": "私密",
        "tls/server.key": "私密",
        "lib/node_modules/a/index.js": "私密",
    }
    inside = {"v2/a.txt": "公开", "a.txt": Link("v2/a.txt"), "latest": Link("v2")}
    site = show(unserved | inside | {"../other/private.txt": "私密"})

    for address in [*unserved, "%2e%2e/other/private.txt"]:
        assert crew.open(site + address).status_code == 404
    assert crew.open(f"{site}a.txt").text == crew.open(f"{site}latest/a.txt").text == "公开"
    assert Blob.objects.count() == 2


def test_a_file_with_a_secret_is_withheld_until_a_manager_waives_it(crew, show):
    site = show({"config.js": f'"{GITHUB_TOKEN}"', "alias.txt": Link("config.js")})

    assert [crew.open(site + name).status_code for name in ("config.js", "alias.txt")] == [403] * 2
    assert "config.js 里像是写进了密钥" in told("小草莓")
    release = crew.request()
    waive(crew, release.findings.get(), "这是公开的只读令牌")
    assert state_of(release) == "awaiting_approval"
    assert crew.open(f"{site}config.js").status_code == 200


def test_an_output_folder_is_the_site_and_its_sources_are_not_served(crew):
    release = crew.preview({"src/main.js": "import './router'", "dist/index.html": page("一")})
    assert release.state == "failed" and "「输出文件夹」设成 dist" in told("小草莓")
    assert "预览部署完成" not in told("小草莓")

    Module.objects.filter(name=MODULE).update(output="build")
    assert crew.preview().state == "failed" and f"没有输出文件夹 {MODULE}/build/" in told("小草莓")

    Module.objects.filter(name=MODULE).update(output="dist")
    crew.publish()
    assert crew.shows("一") and crew.site(address="src/main.js").status_code == 404


@pytest.mark.usefixtures("no_child")
@pytest.mark.parametrize(
    ("module", "limit"), [(folder, "MAX_FILES"), (folder, "MAX_BYTES"), (packing, "MAX_FILE_BYTES")]
)
def test_a_folder_past_a_limit_is_refused(crew, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)

    assert crew.preview({"index.html": "甲", "a.html": "乙"}).state == "failed"
    assert "最多 1" in told("小草莓")
