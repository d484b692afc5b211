"""Feishu and Lark: a company's own app, on the long connection."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from urllib.parse import parse_qs, quote, urlsplit

from django.conf import settings

from accounts.errors import Denied, Invalid, Refusal, Unavailable
from audit.models import Door
from integrations.messengers import calls
from integrations.messengers.interface import (
    Address,
    Attachment,
    Button,
    Incoming,
    Json,
    Keep,
    Messenger,
    Outgoing,
    Socket,
    passing_over_nonsense,
)
from integrations.messengers.markup import as_markdown, as_plain

MESSAGES = "/open-apis/im/v1/messages"

STALE_TOKEN = {99991663, 99991664, 99991665, 99991666, 99991668}
TOO_FAST = {230020, 99991400, 99991402, 11020, 11021}
BUSY = {1, 230049, 1000040343}
# What is wrong with the app itself, and so with every call.
APP_ADVICE = {
    230006: "请给应用添加「机器人」能力，再发布一个版本。",
    99991403: "这个月的 API 调用量用完了。",
    99991672: "应用缺少权限，请照手册勾选，再发布一个版本。",
}
CHAT_ADVICE = {
    230002: "机器人已经不在这个群里了。",
    230013: "这个人不在应用的可用范围里。",
    230053: "这个人设置了不再接收机器人的消息。",
}


class Feishu(Messenger):
    door = Door.FEISHU

    def __init__(self) -> None:
        self.token = calls.Token(self._new_token)
        # Of the latest connection:
        self.bot, self.gateway, self.ping_interval = "", 0, 120

    @property
    def app(self) -> str:
        return settings.FEISHU_APP_ID

    def socket_address(self) -> str:
        self.bot = self._call("GET", "/open-apis/bot/v3/info").json["bot"]["open_id"]
        credentials = {"AppID": self.app, "AppSecret": settings.FEISHU_APP_SECRET}
        endpoint = self._sign_in("/callback/ws/endpoint", credentials)["data"]
        self.gateway = int(parse_qs(urlsplit(endpoint["URL"]).query)["service_id"][0])
        self.ping_interval = (endpoint.get("ClientConfig") or {}).get("PingInterval") or 120
        return str(endpoint["URL"])

    def listen(self, socket: Socket, keep: Keep) -> None:
        from integrations.messengers import feishu_frames as frames

        parts, next_ping = frames.Parts(), 0.0
        for raw in socket.frames():
            if time.monotonic() >= next_ping:
                socket.send(frames.ping(self.gateway))
                next_ping = time.monotonic() + self.ping_interval
            incoming = answer = None
            with passing_over_nonsense(self):
                frame = raw and frames.decode(raw)
                if frame and frame.method == frames.DATA and (event := parts.whole(frame)):
                    answer = frames.acknowledgement(frame)
                    incoming = self._read(json.loads(event))
            if incoming:
                keep(incoming)
            if answer:
                socket.send(answer)

    def _read(self, envelope: Json) -> Incoming | None:
        header, event = envelope["header"], envelope["event"]
        if header["event_type"] == "card.action.trigger":
            value = event["action"]["value"]
            origin = Address(person=event["operator"]["open_id"], group=value["group"])
            return Incoming(
                id=header["event_id"], origin=origin, text=value["says"], button=value["subject"]
            )
        if header["event_type"] == "im.message.receive_v1":
            sender = event["sender"]
            if sender["sender_type"] == "user":
                return self._read_message(sender["sender_id"]["open_id"], event["message"])
        return None

    def _read_message(self, person: str, message: Json) -> Incoming | None:
        group = "" if message["chat_type"] == "p2p" else message["chat_id"]
        mentions = message.get("mentions") or []
        others = [each for each in mentions if each["id"]["open_id"] != self.bot]
        if group and others == mentions:  # with a wider permission, all of a group's talk comes
            return None
        names = {each["key"]: "" for each in mentions}
        names |= {each["key"]: f"@{each['name']}" for each in others}
        pieces = list(_pieces(message["message_type"], json.loads(message["content"])))
        text = "".join(piece for piece in pieces if isinstance(piece, str))
        return Incoming(
            id=message["message_id"],  # the event's own id changes when it is sent again
            origin=Address(person=person, group=group, reply_to=group and message["message_id"]),
            sent_at=message["create_time"],
            text=re.sub(r"@_user_\d+", lambda key: names.get(key[0], key[0]), text).strip(),
            files=[piece for piece in pieces if isinstance(piece, Attachment)],
            mentioned={each["name"]: each["id"]["open_id"] or "" for each in others},
        )

    def send(self, to: Address, message: Outgoing) -> None:
        content = json.dumps(_card(message, to.group), ensure_ascii=False)
        body = {"msg_type": "interactive", "content": content, "uuid": message.id}
        if to.reply_to:
            with suppress(Invalid):  # it may have been recalled
                self._call("POST", f"{MESSAGES}/{_part(to.reply_to)}/reply", body)
                return
        kind = "chat_id" if to.group else "open_id"
        receiver = {"receive_id": to.group or to.person}
        self._call("POST", f"{MESSAGES}?receive_id_type={kind}", body | receiver)

    def download(self, incoming: Incoming, file: Attachment, most_bytes: int) -> bytes:
        path = f"{MESSAGES}/{_part(incoming.id)}/resources/{_part(file.handle)}"
        kind = "file" if file.name else "image"
        return self._call("GET", f"{path}?type={kind}", file_of=most_bytes).content

    def name_of_group(self, incoming: Incoming) -> str:
        with suppress(Refusal, KeyError):  # its permission is optional
            chat = self._call("GET", f"/open-apis/im/v1/chats/{_part(incoming.origin.group)}")
            return str(chat.json["data"]["name"] or "")
        return ""

    def _new_token(self) -> tuple[str, int]:
        credentials = {"app_id": self.app, "app_secret": settings.FEISHU_APP_SECRET}
        granted = self._sign_in("/open-apis/auth/v3/tenant_access_token/internal", credentials)
        return granted["tenant_access_token"], granted["expire"]

    def _sign_in(self, path: str, credentials: Json) -> Json:
        url = settings.FEISHU_OPENAPI_URL + path
        try:
            return self._checked(calls.request(self.label, "POST", url, json=credentials)).json
        except Invalid as refusal:
            advice = "请检查 GUANGHU_FEISHU_APP_ID 和 GUANGHU_FEISHU_APP_SECRET。"
            raise Denied(f"{refusal} {advice}") from None

    def _call(
        self, method: str, path: str, body: Json | None = None, file_of: int = 0
    ) -> calls.Answer:
        def call(token: str) -> calls.Answer:
            answer = calls.request(
                self.label,
                method,
                settings.FEISHU_OPENAPI_URL + path,
                file_of or calls.MIB,
                # Unescaped, since a card's limit counts the request's bytes.
                data=body and json.dumps(body, ensure_ascii=False).encode(),
                headers={
                    "Authorization": f"Bearer {token}",
                    "Content-Type": "application/json; charset=utf-8",
                },
            )
            return answer if file_of and answer.status == 200 else self._checked(answer)

        return self.token.use(call)

    def _checked(self, answer: calls.Answer) -> calls.Answer:
        code = answer.json.get("code")
        if code == 0:
            return answer
        if not isinstance(code, int):
            raise calls.unconfirmed(self.label, answer.status)
        reason = (APP_ADVICE | CHAT_ADVICE).get(code) or str(answer.json.get("msg"))[:200]
        if code in TOO_FAST or "too many request" in reason.lower():  # 9499 has other meanings
            raise calls.slow_down(self.label)
        sentence = f"飞书没有接受（错误码 {code}）：{reason}"
        if code in STALE_TOKEN:
            raise calls.StaleToken(sentence)
        raise (Unavailable if code in BUSY else Denied if code in APP_ADVICE else Invalid)(sentence)


def _part(name: str) -> str:
    return quote(name, safe="")


def _pieces(kind: str, content: Json) -> Iterator[str | Attachment]:
    match kind:
        case "text":
            yield content["text"]
        case "image" | "img":
            yield Attachment(handle=content["image_key"])
        case "file" | "media":
            name = content.get("file_name") or "视频.mp4"
            yield Attachment(handle=content["file_key"], name=name)
        case "at":
            yield content["user_id"]  # a placeholder, as in plain text
        case "a":
            yield " ".join(dict.fromkeys([content["text"], content["href"]]))
        case "code_block" | "md":
            yield content["text"]
        case "post":
            if title := content.get("title"):
                yield f"{title}\n"
            for paragraph in content["content"]:
                for element in paragraph:
                    yield from _pieces(element["tag"], element)
                yield "\n"
            for file in content.get("files") or []:
                yield from _pieces("file", file)


def _card(message: Outgoing, group: str) -> Json:
    elements: list[Json] = []
    for has_links, lines in groupby(message.lines, lambda line: any(span.url for span in line)):
        if has_links:
            elements.append({"tag": "markdown", "content": "\n".join(map(as_markdown, lines))})
        else:
            elements.append({"tag": "div", "text": _plain("\n".join(map(as_plain, lines)))})
    if message.buttons:
        columns = [
            {"tag": "column", "width": "auto", "elements": [_button(each, group)]}
            for each in message.buttons
        ]
        elements.append({"tag": "column_set", "flex_mode": "flow", "columns": columns})
    summary = " ".join(map(as_plain, message.lines[:2]))[:60]  # what a phone's banner shows
    config = {"summary": {"content": summary}, "enable_forward": not message.buttons}
    return {"schema": "2.0", "config": config, "body": {"elements": elements}}


def _button(button: Button, group: str) -> Json:
    # A press names its chat but does not say whether that is a group, so the button remembers.
    value = {"says": button.says, "subject": button.subject, "group": group}
    return {
        "tag": "button",
        "type": "primary" if button.is_primary else "default",
        "text": _plain(button.label),
        "behaviors": [{"type": "callback", "value": value}],
    }


def _plain(text: str) -> Json:
    return {"tag": "plain_text", "content": text}
