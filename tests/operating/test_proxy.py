"""The shipped nginx example, in front of a real installation."""

import json
import re
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest
from websockets.sync.client import connect

from guanghu.settings.llm import LONGEST_TIMEOUT
from tests.support.doors import PATIENCE, wait_until
from tests.support.servers import certify, free_port, program

EXAMPLE = Path(__file__).parents[2] / "deploy" / "nginx.conf"


@pytest.fixture(
    params=[{}, {"CLIENT_ADDRESS_HEADER": "X-Real-IP"}], ids=["default", "named header"]
)
def behind_nginx(installation, tmp_path, request):
    nginx, port = program("nginx"), free_port()
    url = f"https://127.0.0.1:{port}"
    installation.port = upstream = free_port()
    certify(tmp_path)
    site = EXAMPLE.read_text()
    for example, here in {
        ":8000": f":{upstream}",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/guanghu-sites": str(tmp_path),
        "/etc/ssl/guanghu": str(tmp_path),
    }.items():
        site = site.replace(example, here)
    folders = "".join(
        f"{n}_temp_path {n};" for n in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    config = f"daemon off; pid nginx.pid; events {{}} http {{ access_log off; {folders}\n{site} }}"
    (tmp_path / "nginx.conf").write_text(config)
    installation.environment["DJANGO_ALLOW_ASYNC_UNSAFE"] = ""  # the tests' own setting
    installation.start(PUBLIC_URL=url, **request.param)
    installation.direct_url = f"http://127.0.0.1:{upstream}"
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        wait_until((tmp_path / "nginx.pid").exists)
        yield ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
        proxy.terminate()


@pytest.mark.parametrize("behind_nginx", [{"SITES_DOMAIN": "*.Sites.example.com"}], indirect=True)
def test_a_site_has_its_own_name_and_cannot_set_the_apps_cookies(installation, behind_nginx):
    with httpx.Client(base_url=installation.url, verify=behind_nginx) as browser:
        there = httpx.URL(browser.get("/sites/production/src/about.html").headers["Location"])
        page = browser.get(there.path, headers={"Host": there.netloc.decode()})

        assert (there.scheme, there.host) == ("https", "src.sites.example.com")
        assert "关于" in page.text and "Content-Security-Policy" not in page.headers
        assert list(browser.get("/login").cookies) == ["__Host-csrftoken"]


def test_signing_in_and_talking_over_https(installation, behind_nginx):
    url = installation.url
    own_address = httpx.HTTPTransport(verify=behind_nginx, local_address="127.0.0.7")
    headers = {"Origin": url, "X-Real-IP": "127.6.6.6", "X-Forwarded-For": "127.6.6.6"}
    with httpx.Client(base_url=url, transport=own_address, headers=headers) as browser:
        form = {"number": "TCS-0002", "password": installation.password}
        form["csrfmiddlewaretoken"] = browser.get("/login").cookies["csrftoken"]
        page = browser.post("/login", data=form, follow_redirects=True)

        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert all(cookie.secure for cookie in browser.cookies.jar)
        sign_in = browser.post(
            "/api/operations/query_audit", headers={"X-CSRFToken": browser.cookies["csrftoken"]}
        ).json()["data"]["results"][0]
        assert sign_in["arguments"] == {"address": "127.0.0.7"}  # not the proxy's, nor a forged one
        with connect(
            f"{url.replace('http', 'ws')}/ws{page.url.path}",
            ssl=behind_nginx,
            origin=url,
            additional_headers={"Cookie": f"sessionid={browser.cookies['sessionid']}"},
            proxy=None,
        ) as socket:
            socket.send(json.dumps({"text": "建个工单：证书快过期了"}))
            wait_until(lambda: "建好了" in socket.recv(PATIENCE))

    assert httpx.get(f"{installation.direct_url}/login").headers["Location"].startswith("https:")
    assert httpx.get(f"{installation.direct_url}/healthz").status_code == 200
    assert "no issues" in installation.output("check", "--deploy", "--fail-level", "WARNING")


def test_the_proxy_outwaits_the_slowest_model():
    assert int(re.search(r"proxy_read_timeout (\d+)s", EXAMPLE.read_text())[1]) > LONGEST_TIMEOUT


def test_the_unit_gives_libpq_a_home_that_it_can_read():
    unit = EXAMPLE.with_name("guanghu@.service").read_text()
    assert re.search(r"\bHOME=(\S+)", unit)[1] == re.search(r"WorkingDirectory=(\S+)", unit)[1]
