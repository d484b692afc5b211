"""Where the built-in sites are: each live site and each preview has a host name of its own.

A preview's name is its key, which is signed and expires. So it needs no cookie, and works in a
frame, a worker and a request without credentials.
"""

import re
from datetime import datetime, timedelta
from hashlib import sha256
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from approvals.models import Release

LINK_LIFE = timedelta(days=7)
LOCAL = "localhost"  # browsers send every name under it to this machine
KEY = r"preview-(\d{1,12})-([0-9a-f]{1,10})-[0-9a-f]{24}"
LONGEST_LABEL = 63


def is_this_machine(url: str) -> bool:
    return urlsplit(url).hostname in (LOCAL, "127.0.0.1", "::1")


def domain() -> str:
    """Empty where there is none: the sites are then folders of the app's own host."""
    # Listening on every address, it has readers on other machines, whatever it calls itself.
    is_local = is_this_machine(settings.PUBLIC_URL) and "*" not in settings.ALLOWED_HOSTS
    return settings.SITES_DOMAIN or (LOCAL if is_local else "")


def origin(label: str) -> str:
    app = urlsplit(settings.PUBLIC_URL)
    return f"{app.scheme}://{label}.{domain()}" + (f":{app.port}" if app.port else "")


def label_in(host: str) -> str:
    """The site that a request's Host header asks for, or "" if it asks for the app."""
    name = host.lower().partition(":")[0].rstrip(".")
    label, _, rest = name.partition(".")
    is_ours = rest and rest == domain() and name != urlsplit(settings.PUBLIC_URL).hostname
    return label if is_ours else ""


def label_of(module: str) -> str:
    """Modules' names differ in more than case and separators, and so do these."""
    label = module.lower().replace("_", "-").strip("-")
    if len(label) > LONGEST_LABEL:
        return f"{label[:50]}-{sha256(module.encode()).hexdigest()[:8]}"
    return label


def expiry_of(release: Release) -> datetime:
    """Its key stays the same until then, and with it the preview's origin and storage."""
    return release.created_at + ((timezone.now() - release.created_at) // LINK_LIFE + 1) * LINK_LIFE


def key_for(release: Release) -> str:
    return _signed(release.pk, int(expiry_of(release).timestamp()))


def release_behind(key: str) -> Release | None:
    if not (parts := re.fullmatch(KEY, key)):
        return None
    number, expiry = int(parts[1]), int(parts[2], 16)
    if constant_time_compare(key, _signed(number, expiry)) and timezone.now().timestamp() < expiry:
        return Release.objects.filter(pk=number).first()
    return None


def shared_url(release: Release) -> str:
    """Opens the preview for whoever has it, with no sign-in."""
    key = key_for(release)
    if domain():
        return f"{origin(key)}/"
    return settings.PUBLIC_URL + reverse("shared-site", args=[key, release.folder, ""])


def _signed(number: int, expiry: int) -> str:
    claim = f"preview-{number}-{expiry:x}"
    return f"{claim}-{salted_hmac('preview-key', claim, algorithm='sha256').hexdigest()[:24]}"
