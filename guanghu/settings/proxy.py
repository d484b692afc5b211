"""Which names the site answers to, and how it behaves behind a proxy that ends HTTPS."""

from pydantic import Field

from guanghu.settings.environment import Variables
from guanghu.settings.installation import CHOSEN_URL, PUBLIC_URL


class _Variables(Variables):
    client_address_header: str | None = Field(None, pattern=r"^[A-Za-z-]+$")


# Trusted only when named: without a proxy that overwrites it, anyone could send any address.
CLIENT_ADDRESS_HEADER = _Variables.read().client_address_header

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if CHOSEN_URL and CHOSEN_URL.host:
    ALLOWED_HOSTS.append(CHOSEN_URL.host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

BEHIND_PROXY = PUBLIC_URL.startswith("https:")  # our own server speaks only HTTP
if BEHIND_PROXY:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600

SILENCED_SYSTEM_CHECKS = [
    "security.W002",  # framing is refused by the content security policy instead
    "security.W005",  # HSTS for subdomains and
    "security.W021",  # preloading are for the owner of the whole domain to decide
]
