"""Feishu's long connection and message API, after its SDK's source and its reference pages."""

import json
import re

from integrations.messengers.feishu_frames import Frame
from tests.standins.messenger import APP, LARGEST_MESSAGE, SECRET, MessengerStandIn, Post
from tests.standins.server import Fault, Refuse, Response, route

BOT, SERVICE = "ou_bot", 33554678
PART = 2000  # bytes of an event in one frame
MESSAGES = "/open-apis/im/v1/messages"


def refuse(code, message):
    raise Refuse(400, {"code": code, "msg": message})


class Feishu(MessengerStandIn):
    key = "feishu"
    sending = f"^{MESSAGES}(/[^/]+/reply)?$"
    throttles = [
        Fault(400, {"code": 230020, "msg": "This operation triggers the frequency limit."}),
        Fault(400, {"code": 9499, "msg": "too many request"}),
        Fault(429, {"code": 99991400}, {"x-ogw-ratelimit-reset": 1}),
    ]

    def __init__(self):
        super().__init__()
        self.events = {}  # by message
        self.recalled = set()
        self.uuids = set()
        self.pings = 0

    @property
    def settings(self):
        return {"FEISHU_APP_ID": APP, "FEISHU_APP_SECRET": SECRET, "FEISHU_OPENAPI_URL": self.url}

    def say(self, person, text="", group="", *, picture=None, file=None, **options):
        kind, content = "text", {"text": f"@_user_1 {text}" if group else text}
        if file:
            kind, content = "file", {"file_key": self.hold(file[1]), "file_name": file[0]}
        elif picture and not text:
            kind, content = "image", {"image_key": self.hold(picture)}
        elif picture:
            at = [{"tag": "at", "user_id": "@_user_1", "user_name": "铸渊"}] if group else []
            image = {"tag": "img", "image_key": self.hold(picture)}
            rows = [[*at, {"tag": "text", "text": text, "style": []}], [image]]
            kind, content = "post", {"title": "", "content": rows}
        return self.message(person, kind, content, group, **options)

    def message(self, person, kind, content, group="", *, at_bot=True, others=(), sent=None):
        named = [(BOT, "铸渊")] * bool(group and at_bot) + list(others)
        message = {
            "message_id": self.new("om_"),
            "create_time": str(sent or self.now()),
            "chat_id": group or f"oc_{person}",
            "chat_type": "group" if group else "p2p",
            "message_type": kind,
            "content": json.dumps(content),
            "mentions": [
                {"key": f"@_user_{number}", "id": {"open_id": id}, "name": name}
                for number, (id, name) in enumerate(named, 1)
            ],
        }
        sender = {"sender_id": {"open_id": person}, "sender_type": "user"}
        self.events[message["message_id"]] = {"sender": sender, "message": message}
        self.redeliver(message["message_id"])
        return message["message_id"]

    def redeliver(self, message):
        self.event("im.message.receive_v1", self.events[message])

    def press(self, person, post, label):
        action = {"tag": "button", "value": post.buttons[label]}
        context = {"open_chat_id": post.to}
        event = {"operator": {"open_id": person}, "action": action, "context": context}
        self.event("card.action.trigger", event)

    def event(self, kind, event):
        id = self.new("event_")
        header = {"event_id": id, "event_type": kind, "app_id": APP}
        payload = json.dumps({"schema": "2.0", "header": header, "event": event}).encode()
        parts = [payload[start : start + PART] for start in range(0, len(payload), PART)]
        frames = []
        for seq, part in enumerate(parts):
            frame = Frame(SeqID=seq, LogID=7, service=SERVICE, method=1, payload=part)
            headers = {"type": "event", "message_id": id, "trace_id": id}
            for key, value in (headers | {"sum": len(parts), "seq": seq}).items():
                frame.headers.add(key=key, value=str(value))
            frames.append(frame.SerializeToString())
        self.deliver(id, frames[::-1])  # parts may come in any order

    def expire_reply_addresses(self):
        self.recalled |= set(self.events)

    def acknowledged(self, raw, connection):
        frame = Frame.FromString(raw)
        headers = {each.key: each.value for each in frame.headers}
        assert all(map(frame.HasField, ["SeqID", "LogID", "service", "method"]))
        if (frame.method, headers["type"], frame.service) == (0, "ping", SERVICE):
            self.pings += 1
            frame.headers[0].value, frame.payload = "pong", b'{"PingInterval": 90}'
            connection.send(frame.SerializeToString())
            return None
        return headers["message_id"] if json.loads(frame.payload)["code"] == 200 else None

    def check(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if re.match("/open-apis/(im|bot)", request.path) and token not in self.tokens:
            refuse(99991663, "Invalid access token for authorization.")

    @route("POST", "/callback/ws/endpoint")
    def endpoint(self, request):
        if request.json != {"AppID": APP, "AppSecret": SECRET}:
            return {"code": 1000040345, "msg": "app_id or app_secret is invalid"}
        query = f"device_id=1&service_id={SERVICE}&ticket={self.new('ticket', self.tickets)}"
        timing = {"ReconnectCount": -1, "ReconnectInterval": 90, "ReconnectNonce": 25}
        data = {"URL": f"{self.socket_url}?{query}", "ClientConfig": timing | {"PingInterval": 90}}
        return {"code": 0, "msg": "", "data": data}

    @route("POST", "/open-apis/auth/v3/tenant_access_token/internal")
    def token(self, request):
        if request.json != {"app_id": APP, "app_secret": SECRET}:
            return {"code": 10014, "msg": "app secret invalid"}
        token = self.new(f"t-{self.port}-", self.tokens)
        return {"code": 0, "msg": "ok", "tenant_access_token": token, "expire": 7200}

    @route("GET", "/open-apis/bot/v3/info")
    def bot(self, request):
        return {"code": 0, "msg": "ok", "bot": {"open_id": BOT, "app_name": "铸渊"}}

    @route("GET", "/open-apis/im/v1/chats/.+")
    def chat(self, request):
        return {"code": 0, "data": {"name": "作者群"}}

    @route("GET", f"{MESSAGES}/(?P<message>[^/]+)/resources/(?P<handle>.+)")
    def resource(self, request, message, handle):
        field = {"image": "image_key", "file": "file_key"}[request.query["type"]]
        if f'"{field}": "{handle}"' not in self.events[message]["message"]["content"]:
            refuse(234003, "File not in message.")
        return Response(200, self.files[handle], {"Content-Type": "application/octet-stream"})

    @route("POST", MESSAGES)
    def create(self, request):
        to = request.json["receive_id"]
        if request.query["receive_id_type"] != ("chat_id" if "group" in to else "open_id"):
            refuse(230034, "The receive_id is invalid.")
        return self._post(to, request)

    @route("POST", f"{MESSAGES}/(?P<message>[^/]+)/reply")
    def reply(self, request, message):
        if message in self.recalled:
            refuse(230011, "The message was withdrawn.")
        return self._post(self.events[message]["message"]["chat_id"], request)

    def _post(self, to, request):
        if to in self.unreachable:
            refuse(230013, "Bot has NO availability to this user.")
        if len(request.body) > LARGEST_MESSAGE[self.key] or len(request.json["uuid"]) > 50:
            refuse(230025, "The length of the message content reaches its limit.")
        if request.json["uuid"] not in self.uuids:
            self.uuids.add(request.json["uuid"])
            self.posts.append(_read(to, json.loads(request.json["content"])))
        return {"code": 0, "msg": "success", "data": {"message_id": self.new("om_")}}


def _read(to, card):
    post, lines = Post(to, "", ""), []
    for element in card["body"]["elements"]:
        if element["tag"] == "markdown":
            post.source += element["content"] + "\n"
            lines.append(re.sub(r"\[(.*?)\]\(.*?\)", r"\1", element["content"]))
        elif element["tag"] == "div":
            lines.append(element["text"]["content"])
        for column in element.get("columns", []):
            (button,) = column["elements"]
            post.buttons[button["text"]["content"]] = button["behaviors"][0]["value"]
    post.text = "\n".join(lines).replace("\u200b", "")
    post.links = dict(re.findall(r"\[(.*?)\]\((.*?)\)", post.source))
    return post
