"""Celery connects to Redis as every other part does: one URL, read one way."""

import signal

import pytest

from tests.support.cluster import Process
from tests.support.doors import wait_until
from tests.support.servers import Redis, certify, free_port

CONNECT = "from guanghu.celery import app; app.connection().channel().client.ping()"


class Encrypted(Redis):
    def command(self):
        certify(self.folder)
        files = ["--tls-cert-file", "fullchain.pem", "--tls-key-file", "privkey.pem"]
        return [
            *super().command(),
            "--port",
            0,
            "--tls-port",
            self.port,
            *files,
            "--tls-auth-clients",
            "no",
        ]

    def order(self, *words):
        trusting = ["--tls", "--cacert", self.folder / "fullchain.pem"]
        return super().order(*trusting, *words)


class WithoutHello(Redis):
    """As Redis 5 and some clouds' proxies are: it speaks only the older protocol."""

    def command(self):
        return [*super().command(), "--rename-command", "HELLO", ""]


@pytest.fixture
def server(request):
    server = request.param().start()
    yield server
    server.remove()


def connecting(installation, url):
    installation.configure(REDIS_URL=url)
    return installation.command("shell", "--command", CONNECT)


@pytest.mark.parametrize("server", [Encrypted], indirect=True)
def test_the_certificate_is_checked(installation, server):
    url = f"rediss://127.0.0.1:{server.port}/0"
    assert "CERTIFICATE_VERIFY_FAILED" in connecting(installation, url).stderr
    trusted = connecting(installation, f"{url}?ssl_ca_certs={server.folder}/fullchain.pem")
    assert trusted.returncode == 0, trusted.stderr


@pytest.mark.parametrize("server", [WithoutHello], indirect=True)
def test_the_url_s_options_reach_a_worker_and_a_stray_variable_does_not(installation, server):
    installation.configure(REDIS_URL=f"{server.url}?protocol=2&db=3")
    installation.environment["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{free_port()}"
    worker = Process(installation, "worker", "worker")
    worker.launch()
    try:
        wait_until(lambda: {"cmd=brpop", "db=3"} <= set(server.order("client", "list")))
    finally:
        worker.stop(signal.SIGKILL)
