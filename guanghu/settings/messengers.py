"""The apps through which people talk to 铸渊 in Feishu and DingTalk."""

from django.core.exceptions import ImproperlyConfigured
from pydantic import Field, HttpUrl

from guanghu.settings.environment import Variables

_ID, _SECRET = r"^[\w-]{0,64}$", r"^[!-~]*$"


class _Variables(Variables):
    feishu_app_id: str = Field("", pattern=_ID)
    feishu_app_secret: str = Field("", pattern=_SECRET)
    feishu_openapi_url: HttpUrl = HttpUrl("https://open.feishu.cn")
    dingtalk_client_id: str = Field("", pattern=_ID)
    dingtalk_client_secret: str = Field("", pattern=_SECRET)
    dingtalk_openapi_url: HttpUrl = HttpUrl("https://api.dingtalk.com")


_variables = _Variables.read()

FEISHU_APP_ID = _variables.feishu_app_id
FEISHU_APP_SECRET = _variables.feishu_app_secret
FEISHU_OPENAPI_URL = str(_variables.feishu_openapi_url).rstrip("/")
DINGTALK_CLIENT_ID = _variables.dingtalk_client_id
DINGTALK_CLIENT_SECRET = _variables.dingtalk_client_secret
DINGTALK_OPENAPI_URL = str(_variables.dingtalk_openapi_url).rstrip("/")

if bool(FEISHU_APP_ID) != bool(FEISHU_APP_SECRET):
    raise ImproperlyConfigured("GUANGHU_FEISHU_APP_ID 和 GUANGHU_FEISHU_APP_SECRET 要一起设置")
if bool(DINGTALK_CLIENT_ID) != bool(DINGTALK_CLIENT_SECRET):
    raise ImproperlyConfigured(
        "GUANGHU_DINGTALK_CLIENT_ID 和 GUANGHU_DINGTALK_CLIENT_SECRET 要一起设置"
    )
