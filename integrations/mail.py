"""Email, through Django's SMTP back end."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import formataddr, parseaddr
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from accounts.errors import Denied, Invalid, Refusal, Unavailable
from audit.decoding import decode
from audit.masking import mask


class _Plain(smtplib.SMTP):
    """After a refusal smtplib tries the next way to sign in, by when QQ Mail has hung up."""

    refusal: smtplib.SMTPAuthenticationError | None = None

    def auth(self, *args: Any, **options: Any) -> tuple[int, bytes]:
        try:
            return super().auth(*args, **options)
        except smtplib.SMTPAuthenticationError as refusal:
            self.refusal = refusal
            raise
        except smtplib.SMTPServerDisconnected as hung_up:
            raise self.refusal or hung_up from None


class _Encrypted(_Plain, smtplib.SMTP_SSL):
    pass


class _Backend(EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _Encrypted if self.use_ssl else _Plain


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def send(to: str, subject: str, text: str, unique: str) -> None:
    """One try. A repeat carries the same Message-ID, made from `unique`."""
    name, sender = parseaddr(settings.DEFAULT_FROM_EMAIL)
    with _explained():
        EmailMessage(
            subject=" ".join(subject.split()),
            body=text,
            from_email=formataddr((name or "铸渊", sender)),
            to=[to],
            headers={"Message-ID": f"<{unique}@guanghu>", "Auto-Submitted": "auto-generated"},
            connection=_Backend(),
        ).send()


def try_signing_in() -> None:
    with _explained(), _Backend():
        pass


@contextmanager
def _explained() -> Iterator[None]:
    if not is_set_up():
        raise Invalid("还没有设置发邮件的服务器（GUANGHU_EMAIL_HOST 和 GUANGHU_EMAIL_USER）。")
    try:
        yield
    except smtplib.SMTPRecipientsRefused as error:
        raise _refusal(*next(iter(error.recipients.values()))) from None
    except smtplib.SMTPAuthenticationError as error:
        if error.smtp_code < 500:
            raise Unavailable("邮件服务器暂时不让登录。") from None
        raise Denied(
            "邮件服务器不认这个账号。请检查 GUANGHU_EMAIL_USER 和 GUANGHU_EMAIL_PASSWORD；"
            "QQ、163 等邮箱要填授权码，不是登录密码。"
            f"（{error.smtp_code} {_in_words(error.smtp_error)}）"
        ) from None
    except smtplib.SMTPResponseException as error:
        raise _refusal(error.smtp_code, error.smtp_error) from None
    except (smtplib.SMTPNotSupportedError, ssl.SSLError) as error:
        # A connection that drops during the handshake is an SSLError too.
        problem = Unavailable if isinstance(error, ssl.SSLEOFError) else Invalid
        raise problem(
            f"没能和邮件服务器建立加密连接或登录（{type(error).__name__}）。"
            "请检查 GUANGHU_EMAIL_PORT 和 GUANGHU_EMAIL_SECURITY。"
        ) from None
    except OSError as error:
        server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
        raise Unavailable(f"连不上邮件服务器 {server}（{type(error).__name__}）。") from None


def _refusal(code: int, said: bytes | str) -> Refusal:
    problem = Invalid if code >= 500 else Unavailable
    return problem(f"邮件服务器没有接受（{code}）：{_in_words(said)}")


def _in_words(said: bytes | str) -> str:
    return mask(decode(said).text if isinstance(said, bytes) else said)[:200]
