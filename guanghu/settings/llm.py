"""The optional model: any OpenAI-compatible endpoint."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured
from pydantic import Field, HttpUrl, Json

from guanghu.settings.environment import Variables

LONGEST_TIMEOUT = 300  # deploy/nginx.conf waits longer


class _Variables(Variables):
    llm_base_url: HttpUrl | None = None
    llm_api_key: str = Field("", pattern=r"^[!-~]*$")
    llm_model: str = ""
    llm_timeout: float = Field(20, gt=0, le=LONGEST_TIMEOUT)
    llm_extra_body: Json[dict[str, Any]] | None = None


_variables = _Variables.read()

LLM_BASE_URL = str(_variables.llm_base_url or "")
LLM_API_KEY = _variables.llm_api_key
LLM_MODEL = _variables.llm_model
LLM_TIMEOUT = _variables.llm_timeout  # seconds for one sentence, over all its requests
LLM_EXTRA_BODY = _variables.llm_extra_body

if bool(LLM_BASE_URL) != bool(LLM_MODEL):
    raise ImproperlyConfigured("GUANGHU_LLM_BASE_URL 和 GUANGHU_LLM_MODEL 要一起设置")
