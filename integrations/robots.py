"""DingTalk, Feishu and WeCom group robots.

Apprise is not used: it cannot sign for Feishu, takes an answer with no code for success, and
does not say whether a refusal is worth another try.
"""

import base64
import hmac
import re
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django.conf import settings

from accounts.errors import Invalid, Limited, Refusal, Unavailable
from audit.masking import MASK, mask


@dataclass(frozen=True)
class Platform:
    name: str
    path: str
    key_parameter: str  # with none, the key ends the path
    result_field: str
    most_bytes: int
    waits: dict[int, int]  # the codes that mean "later", and for how many seconds
    advice: dict[int, str]


PLATFORMS = {
    "dingtalk": Platform(
        "钉钉",
        "/robot/send",
        "access_token",
        "errcode",
        most_bytes=6000,
        waits={-1: 10, 130101: 600, 410100: 600, 660026: 600},
        advice={310000: "请检查加签密钥；如果用的是自定义关键词，请把它设成「光湖」。"},
    ),
    "feishu": Platform(
        "飞书",
        "/open-apis/bot/v2/hook/",
        "",
        "code",
        most_bytes=3000,  # of the 20 KB, since JSON can spend six bytes on one
        waits={11232: 60},
        advice={19021: "请检查签名密钥。", 19024: "请把自定义关键词设成「光湖」。"},
    ),
    "wecom": Platform(
        "企业微信",
        "/cgi-bin/webhook/send",
        "key",
        "errcode",
        most_bytes=2048,
        waits={-1: 10, 45009: 60},
        advice={93000: "这个地址无效，请重新复制。"},
    ),
}


@dataclass(frozen=True)
class Robot:
    kind: str
    key: str = field(repr=False)
    secret: str = field(default="", repr=False)


def parse(address: str) -> Robot:
    """Keeps only the key. The rest of the address is never used, so it can lead nowhere else."""
    for kind, platform in PLATFORMS.items():
        start = settings.ROBOT_SERVERS[kind] + platform.path
        if address.lower().startswith(start.lower()):
            rest = urlsplit("/" + address[len(start) :])
            if platform.key_parameter:
                key = parse_qs(rest.query).get(platform.key_parameter, [""])[0]
            else:
                key = rest.path.strip("/")
            if not re.fullmatch(r"[\w-]{16,128}", key, re.ASCII):
                raise Invalid(f"这个{platform.name}机器人的地址不完整，请重新复制整个地址。")
            return Robot(kind, key)
    starts = "、".join(f"{settings.ROBOT_SERVERS[kind]}{it.path}" for kind, it in PLATFORMS.items())
    raise Invalid(f"只支持钉钉、飞书和企业微信的群机器人，地址的开头是：{starts}")


def send(robot: Robot, text: str) -> None:
    """One try. All three say no with HTTP 200, so only an explicit code 0 counts as sent."""
    import requests

    platform = PLATFORMS[robot.kind]
    url, query, body = _request(robot, text)
    try:
        answer = requests.post(
            url, params=query, json=body, timeout=settings.ROBOT_TIMEOUT, allow_redirects=False
        )
    except requests.RequestException as error:
        # The error's own text quotes the address, which is the secret.
        raise Unavailable(f"连不上{platform.name}（{type(error).__name__}）。") from None
    if answer.status_code == 429:
        raise Limited(f"{platform.name}机器人限流了。", 60)
    try:
        result = answer.json()
        code = result[platform.result_field]
    except (ValueError, KeyError, TypeError):
        problem = Invalid if 300 <= answer.status_code < 500 else Unavailable
        raise problem(f"{platform.name}没有确认收到（HTTP {answer.status_code}）。") from None
    if type(code) is not int or answer.status_code >= 500:
        raise Unavailable(f"{platform.name}没有确认收到（HTTP {answer.status_code}）。")
    if code != 0:
        raise _refusal(robot, code, str(result.get("errmsg") or result.get("msg") or ""))


def _request(robot: Robot, text: str) -> tuple[str, dict[str, str], dict[str, Any]]:
    platform = PLATFORMS[robot.kind]
    url = settings.ROBOT_SERVERS[robot.kind] + platform.path
    now = time.time()
    if robot.kind == "feishu":
        body: dict[str, Any] = {"msg_type": "text", "content": {"text": text}}
        if robot.secret:
            body["timestamp"] = seconds = str(int(now))
            body["sign"] = _signature(key=f"{seconds}\n{robot.secret}", message="")
        return url + robot.key, {}, body
    query = {platform.key_parameter: robot.key}
    if robot.kind == "dingtalk" and robot.secret:
        query["timestamp"] = milliseconds = str(int(now * 1000))
        query["sign"] = _signature(key=robot.secret, message=f"{milliseconds}\n{robot.secret}")
    return url, query, {"msgtype": "text", "text": {"content": text}}


def _signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def _refusal(robot: Robot, code: int, said: str) -> Refusal:
    platform = PLATFORMS[robot.kind]
    # Feishu's 9499 also means a malformed request, so there only the words tell.
    if wait := platform.waits.get(code) or (60 if "too many" in said.lower() else 0):
        return Limited(f"{platform.name}机器人正忙（错误码 {code}）。", wait)
    reason = platform.advice.get(code) or mask(said.replace(robot.key, MASK))[:200]
    return Invalid(f"{platform.name}机器人没有接受（错误码 {code}）：{reason}")
