"""DingTalk: a company's own robot, in Stream mode."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote_plus

from django.conf import settings

from accounts.errors import Denied, Invalid
from audit.models import Door
from integrations.messengers import calls
from integrations.messengers.interface import (
    Address,
    Attachment,
    Incoming,
    Json,
    Keep,
    Messenger,
    Outgoing,
    Socket,
    passing_over_nonsense,
)
from integrations.messengers.markup import Span, as_markdown, as_plain

TOPIC = "/v1.0/im/bot/messages/get"
IN_GROUP = "2"
TOO_FAST = re.compile(r"QpsLimit|too\.?fast", re.IGNORECASE)


class DingTalk(Messenger):
    door = Door.DINGTALK

    def __init__(self) -> None:
        self.token = calls.Token(self._new_token)

    @property
    def app(self) -> str:
        return settings.DINGTALK_CLIENT_ID

    def socket_address(self) -> str:
        wish = {
            "clientId": self.app,
            "clientSecret": settings.DINGTALK_CLIENT_SECRET,
            "subscriptions": [{"type": "CALLBACK", "topic": TOPIC}],
            "ua": "guanghu",
        }
        opened = self._sign_in("/v1.0/gateway/connections/open", wish)
        return f"{opened['endpoint']}?ticket={quote_plus(opened['ticket'])}"

    def listen(self, socket: Socket, keep: Keep) -> None:
        for raw in filter(None, socket.frames()):
            incoming = answer = topic = None
            with passing_over_nonsense(self):
                frame = json.loads(raw)
                topic, answer = frame["headers"]["topic"], _acknowledgement(frame)
                if topic == TOPIC:
                    incoming = _read(json.loads(frame["data"]))
            if incoming:
                keep(incoming)
            if answer:
                socket.send(answer)
            if topic == "disconnect":  # nothing more will come here
                return

    def send(self, to: Address, message: Outgoing) -> None:
        content = _markdown(message, in_group=bool(to.group))
        if to.reply_to:
            reply = {"msgtype": "markdown", "markdown": content}
            answer = calls.request(self.label, "POST", to.reply_to, json=reply)
            if answer.json.get("errcode") == 0:
                return
        # A message's own address for replies lapses, at times long before it says.
        body = {"msgKey": "sampleMarkdown", "msgParam": json.dumps(content, ensure_ascii=False)}
        if to.group:
            self._call("/v1.0/robot/groupMessages/send", body | {"openConversationId": to.group})
            return
        sent = self._call("/v1.0/robot/oToMessages/batchSend", {**body, "userIds": [to.person]})
        if sent.get("flowControlledStaffIdList"):
            raise calls.slow_down(self.label, 60)
        if sent.get("invalidStaffIdList") or sent.get("filteredStaffIdList"):
            raise Invalid("钉钉没有接受：这个人不在应用的可见范围里。")

    def download(self, incoming: Incoming, file: Attachment, most_bytes: int) -> bytes:
        found = self._call("/v1.0/robot/messageFiles/download", {"downloadCode": file.handle})
        answer = calls.request(self.label, "GET", found["downloadUrl"], most_bytes)
        if answer.status != 200:
            raise calls.unconfirmed(self.label, answer.status)
        return answer.content

    def _new_token(self) -> tuple[str, int]:
        credentials = {"appKey": self.app, "appSecret": settings.DINGTALK_CLIENT_SECRET}
        granted = self._sign_in("/v1.0/oauth2/accessToken", credentials)
        return granted["accessToken"], granted["expireIn"]

    def _sign_in(self, path: str, credentials: Json) -> Json:
        try:
            return self._post(path, credentials)
        except (Invalid, Denied) as refusal:
            advice = "请检查 GUANGHU_DINGTALK_CLIENT_ID 和 GUANGHU_DINGTALK_CLIENT_SECRET。"
            raise Denied(f"{refusal} {advice}") from None

    def _call(self, path: str, body: Json) -> Json:
        return self.token.use(lambda token: self._post(path, body | {"robotCode": self.app}, token))

    def _post(self, path: str, body: Json, token: str = "") -> Json:
        url = settings.DINGTALK_OPENAPI_URL + path
        headers = {"x-acs-dingtalk-access-token": token} if token else {}
        answer = calls.request(self.label, "POST", url, json=body, headers=headers)
        if not (code := str(answer.json.get("code") or "")):
            if answer.status == 200 and answer.json:
                return answer.json
            raise calls.unconfirmed(self.label, answer.status)
        if TOO_FAST.search(code):  # a 403, like a missing permission
            raise calls.slow_down(self.label, calls.SHORT_PAUSE if "Qps" in code else 60)
        sentence = f"钉钉没有接受（{code[:80]}）：{str(answer.json.get('message'))[:200]}"
        if code == "InvalidAuthentication":
            raise calls.StaleToken(sentence)
        raise (Denied if answer.status in (401, 403) else Invalid)(sentence)


def _acknowledgement(frame: Json) -> str:
    headers = {"messageId": frame["headers"]["messageId"], "contentType": "application/json"}
    # A ping wants its own data back.
    data = frame.get("data") if frame["type"] == "SYSTEM" else '{"response": null}'
    return json.dumps({"code": 200, "headers": headers, "message": "OK", "data": data})


def _read(message: Json) -> Incoming | None:
    in_group = message["conversationType"] == IN_GROUP
    if in_group and not message.get("isInAtList"):
        return None
    # A staff id is unique only within its company.
    is_ours = message.get("senderCorpId") == message.get("chatbotCorpId")
    kind = message["msgtype"]
    pieces = list(_pieces(kind, message.get("text" if kind == "text" else "content") or {}))
    words = [piece for piece in pieces if isinstance(piece, str)]
    if in_group and kind == "richText" and len(message.get("atUsers") or []) <= 1:
        words = [each for each in words if not re.fullmatch(r"\s*@\S+\s*", each)]  # the bot's name
    return Incoming(
        id=message["msgId"],
        origin=Address(
            person=(is_ours and message.get("senderStaffId")) or "",
            group=message["conversationId"] if in_group else "",
            reply_to=message.get("sessionWebhook") or "",
        ),
        sent_at=message["createAt"],
        text="".join(words).strip(),
        files=[piece for piece in pieces if isinstance(piece, Attachment)],
        group_name=message.get("conversationTitle") or "",
    )


def _pieces(kind: str, content: Json) -> Iterator[str | Attachment]:
    match kind:
        case "text":
            yield content.get("content", "")
            if quoted := content.get("repliedMsg"):  # how a group hands over a file
                within = _pieces(quoted.get("msgType", ""), _as_object(quoted.get("content")))
                yield from (piece for piece in within if isinstance(piece, Attachment))
        case "audio":
            yield content.get("recognition") or ""
        case "picture" | "file" | "video" if content.get("downloadCode"):
            name = f"视频.{content.get('videoType', 'mp4')}" if kind == "video" else ""
            yield Attachment(handle=content["downloadCode"], name=content.get("fileName") or name)
        case "richText":
            for part in content.get("richText") or []:
                yield part.get("text", "")
                yield from _pieces("picture", part)


def _as_object(content: object) -> Json:
    """What is quoted may come as JSON in a string, or as bare words."""
    with suppress(ValueError):
        content = json.loads(content) if isinstance(content, str) else content
    return content if isinstance(content, dict) else {}


def _markdown(message: Outgoing, in_group: bool) -> Json:
    """A button that calls back needs a template from DingTalk's designer, so people type."""
    lines = list(message.lines)
    if message.buttons:
        answers = "".join(f"「{each.says}」" for each in message.buttons)
        lines.append([Span(f"{'提到我并回复' if in_group else '可以回复'}：{answers}")])
    title = " ".join(map(as_plain, lines[:2]))[:60]  # what a phone's banner shows
    return {"title": title, "text": "\n\n".join(map(as_markdown, lines))}
