"""Where modules come from, what deploys them, and where the built-in sites are served."""

import re
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from guanghu.settings.environment import Variables
from guanghu.settings.installation import DATA_DIR, PUBLIC_URL


def _domain(typed: object) -> object:
    return re.sub(r"^(https?://)?\*?\.?|/$", "", str(typed).strip().lower())


class _Variables(Variables):
    deploy_backend: Literal["builtin", "github"] = "builtin"
    site_repository: str = str(DATA_DIR / "site")
    sites_domain: Annotated[str, BeforeValidator(_domain)] = Field(
        "",
        pattern=r"^(([a-z0-9-]+\.)*[a-z][a-z0-9-]*)?$",
        description="应该是一个域名，不带端口，比如 sites.example.net",
    )


_variables = _Variables.read()

DEPLOY_BACKEND = _variables.deploy_backend

_named = _variables.site_repository
SITE_REMOTE = _named if re.match(r"\w+://|[\w.-]+@[\w.-]+:", _named) else ""
if SITE_REMOTE:  # what is read is then its mirror, whose name does not depend on the credentials
    _digest = sha256(SITE_REMOTE.rpartition("@")[2].encode()).hexdigest()
    SITE_REPOSITORY = DATA_DIR / f"mirror-{_digest[:12]}"
else:
    SITE_REPOSITORY = Path(_named).expanduser().resolve()

SITES_DOMAIN = _variables.sites_domain
if SITES_DOMAIN and PUBLIC_URL.startswith("https:"):
    # A site under the app's own parent domain could set any cookie of ours but one so named.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "__Host-sessionid", "__Host-csrftoken"
