from typing import Any

from pydantic import Field

from audit.models import Environment
from intents.arguments import Arguments
from understanding.types import Reading


class SocketFrame(Arguments):
    """What a page sends: a sentence, a ready-made order, or that the reader has seen it all."""

    id: str | None = Field(None, title="消息编号", pattern=r"^[\w.:-]{1,64}$")
    text: str = Field("", title="消息")
    button: str = Field("", title="按钮")
    environment: Environment | None = Field(None, title="环境")
    operation: str | None = Field(None, title="操作")
    arguments: dict[str, Any] = Field({}, title="参数")
    seen: bool = Field(False, title="已读")

    @property
    def order(self) -> Reading | None:
        return None if self.operation is None else Reading(self.operation, self.arguments)
