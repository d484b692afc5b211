"""DingTalk's Stream mode and robot API, after its SDK's source and its protocol page."""

import json
import re

from tests.standins.messenger import APP, LARGEST_MESSAGE, SECRET, MessengerStandIn, Post
from tests.standins.server import Fault, Refuse, Response, route

TOPIC = "/v1.0/im/bot/messages/get"
COMPANY = "ding0001"


class DingTalk(MessengerStandIn):
    key = "dingtalk"
    sending = "sendBySession|/send$|batchSend"
    throttles = [
        Fault(403, {"code": "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi", "message": "qps"})
    ]

    def __init__(self):
        super().__init__()
        self.messages = {}
        self.sessions = {}
        self.answers = []

    @property
    def settings(self):
        credentials = {"DINGTALK_CLIENT_ID": APP, "DINGTALK_CLIENT_SECRET": SECRET}
        return credentials | {"DINGTALK_OPENAPI_URL": self.url}

    def say(self, person, text="", group="", *, picture=None, file=None, **options):
        kind, content = "text", {"content": f" {text}" if group else text}
        if file:
            kind, content = "file", {"downloadCode": self.hold(file[1]), "fileName": file[0]}
        elif picture and not text:
            kind, content = "picture", {"downloadCode": self.hold(picture)}
        elif picture:
            image = {"type": "picture", "downloadCode": self.hold(picture)}
            parts = [{"text": "@铸渊"}] * bool(group) + [{"text": text}, {"text": "\n"}, image]
            kind, content = "richText", {"richText": parts}
        return self.message(person, kind, content, group, **options)

    def message(self, person, kind, content, group="", *, at_bot=True, sent=None, company=COMPANY):
        id, session = self.new("msg+/="), self.new("session")
        self.sessions[session] = group or person
        self.messages[id] = {
            "msgId": id,
            "msgtype": kind,
            "text" if kind == "text" else "content": content,
            "createAt": sent or self.now(),
            "conversationId": group or f"cid{person}",
            "conversationType": "2" if group else "1",
            "senderId": f"$:LWCP_v1:${person}",
            "senderNick": "冰朔",
            "senderStaffId": person,
            "senderCorpId": company,
            "chatbotCorpId": COMPANY,
            "robotCode": APP,
            "sessionWebhook": f"{self.url}/robot/sendBySession?session={session}",
            "sessionWebhookExpiredTime": self.now() + 90 * 60_000,
        }
        if group:
            at = {"isInAtList": at_bot, "atUsers": [{"dingtalkId": "$:bot"}]}
            self.messages[id] |= at | {"conversationTitle": "作者群"}
        self.redeliver(id)
        return id

    def redeliver(self, message):
        self.event(TOPIC, self.messages[message])

    def event(self, topic, data, kind="CALLBACK"):
        id = self.new("frame")
        headers = {"topic": topic, "messageId": id, "contentType": "application/json"}
        frame = {"specVersion": "1.0", "type": kind, "headers": headers, "data": json.dumps(data)}
        self.deliver(id, [json.dumps(frame)])

    def expire_reply_addresses(self):
        self.sessions.clear()

    def acknowledged(self, frame, connection):
        self.answers.append(answer := json.loads(frame))
        return answer["headers"]["messageId"] if answer["code"] == 200 else None

    def check(self, request):
        if request.path.startswith("/v1.0/robot/"):
            if request.headers.get("x-acs-dingtalk-access-token") not in self.tokens:
                raise Refuse(
                    400, {"code": "InvalidAuthentication", "message": "不合法的access_token"}
                )
            if request.json["robotCode"] != APP:
                raise Refuse(400, {"code": "invalidParameter.robotCode.notExsit", "message": ""})

    @route("POST", "/v1.0/gateway/connections/open")
    def open(self, request):
        if (request.json["clientId"], request.json["clientSecret"]) != (APP, SECRET):
            raise Refuse(401, {"code": "authFailed", "message": "鉴权失败"})
        assert {"type": "CALLBACK", "topic": TOPIC} in request.json["subscriptions"]
        return {"endpoint": self.socket_url, "ticket": self.new("a+b/", self.tickets)}

    @route("POST", "/v1.0/oauth2/accessToken")
    def token(self, request):
        if request.json != {"appKey": APP, "appSecret": SECRET}:
            raise Refuse(400, {"code": "invalidClientIdOrSecret", "message": "无效的clientId"})
        return {"accessToken": self.new(f"t-{self.port}-", self.tokens), "expireIn": 7200}

    @route("POST", "/robot/sendBySession")
    def by_session(self, request):
        to = self.sessions.get(request.query["session"])
        if to is None or to in self.unreachable:
            return {"errcode": 300001, "errmsg": "session 不存在"}
        self._post(to, request.json["markdown"])
        return {"errcode": 0, "errmsg": "ok"}

    @route("POST", "/v1.0/robot/oToMessages/batchSend")
    def to_people(self, request):
        (person,) = request.json["userIds"]
        if person in self.unreachable:
            return {"processQueryKey": "key", "invalidStaffIdList": [person]}
        self._post(person, json.loads(request.json["msgParam"]))
        return {"processQueryKey": "key", "invalidStaffIdList": [], "flowControlledStaffIdList": []}

    @route("POST", "/v1.0/robot/groupMessages/send")
    def to_group(self, request):
        if (group := request.json["openConversationId"]) in self.unreachable:
            raise Refuse(400, {"code": "resource.not.found", "message": "robot 不存在"})
        self._post(group, json.loads(request.json["msgParam"]))
        return {"processQueryKey": "key"}

    @route("POST", "/v1.0/robot/messageFiles/download")
    def locate(self, request):
        return {"downloadUrl": f"{self.url}/oss/{request.json['downloadCode']}"}

    @route("GET", "/oss/(?P<handle>.+)")
    def download(self, request, handle):
        return Response(200, self.files[handle], {"Content-Type": "application/octet-stream"})

    def _post(self, to, markdown):
        source = markdown["text"]
        if not markdown["title"] or len(source.encode()) > LARGEST_MESSAGE[self.key]:
            raise Refuse(400, {"code": "invalidParameter.msgParam.tooLong", "message": ""})
        text = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", source).replace("\u200b", "")
        links = dict(re.findall(r"\[(.*?)\]\((.*?)\)", source))
        self.posts.append(Post(to, text.replace("\n\n", "\n"), source, links))
