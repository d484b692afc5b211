"""Where MindSpace keeps files, where it runs, and what it allows."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qsl, unquote, urlsplit
from urllib.request import url2pathname

from pydantic import BeforeValidator, HttpUrl, PositiveInt
from pydantic_settings import NoDecode

from guanghu.settings.environment import Variables
from guanghu.settings.installation import DATA_DIR

_TOOLS = ("read_file", "write_file", "edit_file", "publish_page")
_ADVICE = (
    "应该是一个文件夹，或者 s3://KEY:SECRET@桶名/前缀?endpoint=https://…&region=…；"
    "密钥里的 / 要写成 %2F"
)


def storage_at(url: str) -> dict[str, Any]:
    """Django's settings for a folder, a file:// URL or an s3:// URL."""
    scheme, is_url, _ = url.lower().partition("://")
    if not is_url or scheme == "file":
        folder = Path(url2pathname(url[len("file://") :]) if is_url else url)
        return {
            "BACKEND": "mindspace.storage.folder.Folder",
            "OPTIONS": {"location": folder.expanduser().resolve()},
        }
    try:
        parts = urlsplit(url)
    except ValueError:  # its message would quote the secret
        raise ValueError(_ADVICE) from None
    options = dict(parse_qsl(parts.query))
    addressing = options.get("addressing", "virtual")
    if (
        scheme != "s3"
        or not (parts.username and parts.password and parts.hostname)
        or options.keys() - {"endpoint", "region", "addressing"}
        or addressing not in ("virtual", "path", "domain")
        or (addressing == "domain" and "endpoint" not in options)
        or not options.get("endpoint", "https://").startswith(("http://", "https://"))
    ):
        raise ValueError(_ADVICE)
    return {
        "BACKEND": "mindspace.storage.bucket.Bucket",
        "OPTIONS": {
            "access_key": unquote(parts.username),
            "secret_key": unquote(parts.password),
            "bucket_name": parts.hostname,
            "location": unquote(parts.path).strip("/"),
            "endpoint_url": options.get("endpoint"),
            "region_name": options.get("region", "us-east-1"),
            "addressing_style": addressing,
        },
    }


def _tools(names: str) -> list[str]:
    tools = names.lower().replace("，", " ").replace(",", " ").split()
    if set(tools) - {*_TOOLS, "none"}:
        raise ValueError(f"可以选：{', '.join(_TOOLS)}，或者 none")
    return [tool for tool in _TOOLS if tool in tools]


class _Variables(Variables):
    storage_url: Annotated[Any, NoDecode, BeforeValidator(storage_at)] = str(DATA_DIR / "files")
    mindspace_url: HttpUrl | None = None
    space_quota_mib: PositiveInt = 5120
    file_writes_per_minute: PositiveInt = 300
    agent_tools: Annotated[Any, NoDecode, BeforeValidator(_tools)] = ",".join(_TOOLS)


_variables = _Variables.read()

STORAGES = {
    "default": _variables.storage_url,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

MINDSPACE_URL = str(_variables.mindspace_url or "").rstrip("/")
MINDSPACE_ALONE = False  # `guanghu mindspace` sets this in its own process
SPACE_QUOTA = _variables.space_quota_mib * 1024 * 1024
FILE_WRITES_PER_MINUTE = _variables.file_writes_per_minute
AGENT_TOOLS = _variables.agent_tools
