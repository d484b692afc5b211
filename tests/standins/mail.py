"""A real SMTP server on loopback that wants a password."""

import email
import email.policy
import socket

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

USER, PASSWORD = "zhuyuan@team.example", "kqzwvmrtplxn"


class MailServer:
    def __init__(self, **options):
        self.received = []
        self.refusals = []  # answers for the next recipients, such as "450 try later"
        self.hang_up = 0  # how many mails to accept without saying so
        self.like_qq = False  # refuses a wrong password in GBK, and hangs up
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._controller = Controller(
            self,
            "127.0.0.1",
            self.port,
            ready_timeout=30,
            server_hostname="mail.team.example",
            authenticator=self._authenticate,
            auth_require_tls=False,
            **options,
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *error):
        self._controller.stop()

    def _authenticate(self, server, session, envelope, mechanism, given):
        right = (given.login.decode(), given.password.decode()) == (USER, PASSWORD)
        if self.like_qq and not right:
            server.transport.write("535 Error: 请使用授权码登录\r\n".encode("gbk"))
            server.transport.close()
        return AuthResult(success=right, handled=self.like_qq and not right)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not session.authenticated:
            return "530 Authentication required"
        if self.refusals:
            return self.refusals.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        message.recipients = envelope.rcpt_tos
        self.received.append(message)
        if self.hang_up:
            self.hang_up -= 1
            server.transport.abort()
        return "250 OK"
