from datetime import timedelta

import pytest

from conversations import outgoing
from tests.standins.mail import PASSWORD, USER, MailServer
from tests.standins.robots import Robots


@pytest.fixture
def robots(settings, monkeypatch):
    monkeypatch.setattr(outgoing, "GAP", timedelta(0))
    with Robots() as robots:
        settings.ROBOT_SERVERS = dict.fromkeys(settings.ROBOT_SERVERS, robots.url)
        yield robots


@pytest.fixture
def mail_server(settings, monkeypatch):
    monkeypatch.setattr(outgoing, "GAP", timedelta(0))
    with MailServer() as server:
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        settings.EMAIL_USE_SSL = settings.EMAIL_USE_TLS = False
        settings.EMAIL_HOST_USER = settings.DEFAULT_FROM_EMAIL = USER
        settings.EMAIL_HOST_PASSWORD = PASSWORD
        yield server
