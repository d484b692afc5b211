"""Clients for the doors that users use, over real HTTP and a real WebSocket."""

import html
import json
import re
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import httpx
from bs4 import BeautifulSoup
from django.db import connection
from websockets.sync.client import connect

PATIENCE = 60  # seconds; only a failing test waits this long


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome


def at_once(calls):
    """Runs each call in a thread of its own, released together."""
    calls = list(calls)
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()  # this thread's, which would otherwise never go back to the pool

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def refusal(response, status):
    """The sentence of a refusal, which must have this status and the usual envelope."""
    assert response.status_code == status, response.text
    answer = response.json()
    assert (answer["success"], answer["data"]) == (False, None)
    assert re.search("[一-鿿]", answer["reply"])
    return answer["reply"]


def client_for(url, **options):
    transport = httpx.HTTPTransport(verify=False)  # plain HTTP: loading certificates is only slow
    return {"base_url": url, "timeout": PATIENCE, "transport": transport, **options}


class Caller(httpx.Client):
    """Someone with an API token."""

    def __init__(self, url, token):
        super().__init__(**client_for(url, headers={"Authorization": f"Bearer {token}"}))
        self.conversation = None

    def run(self, operation, /, **arguments):
        return self.post(f"/api/operations/{operation}", json=arguments)

    def confirmed(self, operation, /, **arguments):
        """Like `run`, and gives the second confirmation if it is asked for."""
        first = self.run(operation, **arguments)
        if token := first.json().get("confirmToken"):
            return self.run(operation, **arguments, confirmToken=token)
        return first

    def data(self, operation, /, **arguments):
        """The data of an operation that must succeed."""
        answer = self.confirmed(operation, **arguments).json()
        assert answer["success"], answer
        return answer["data"]

    def listed(self, field, operation, /, **arguments):
        """One field of each row of a list."""
        return [row[field] for row in self.data(operation, **arguments)["results"]]

    def say(self, text):
        """One turn of this caller's conversation, as the JSON answer."""
        response = self.post("/api/chat", json={"text": text, "conversationId": self.conversation})
        assert response.status_code == 200, response.text
        self.conversation = response.json()["conversationId"]
        return response.json()


class Visitor(httpx.Client):
    """A browser without JavaScript: cookies, redirects and forms."""

    def __init__(self, url):
        super().__init__(**client_for(url, follow_redirects=True))

    def submit(self, path, **fields):
        if "csrftoken" not in self.cookies:
            self.get("/login")
        return self.post(path, data=fields, headers={"X-CSRFToken": self.cookies["csrftoken"]})

    def form_at(self, path):
        """The fields of the page's last form, as a browser would send them untouched."""
        form = BeautifulSoup(self.get(path).text, "html.parser").select("form[method=post]")[-1]
        fields = defaultdict(list)
        for each in form.select("input[name], option[selected]"):
            if each.get("type") != "submit" and (
                each.get("type") != "checkbox" or each.has_attr("checked")
            ):
                fields[each.get("name") or each.parent["name"]].append(each.get("value", ""))
        return dict(fields)

    def read(self, path, **query):
        """The words on a page that must be there."""
        response = self.get(path, params=query or None)
        assert response.status_code == 200, response.status_code
        return text_of(response.text)

    @property
    def is_signed_in(self):
        return self.get("/api/tools").status_code == 200

    def tab(self, conversation=None, **options):
        """The chat page's socket, on a new conversation unless one is named."""
        conversation = conversation or self.submit("/chat/new").url.path.split("/")[-1]
        return Tab(self, conversation, **options)


class Tab:
    def __init__(self, visitor, conversation, after=0, origin=None):
        site = str(visitor.base_url).rstrip("/")
        self.conversation = conversation
        self.socket = connect(
            f"{site.replace('http', 'ws', 1)}/ws/chat/{conversation}?after={after}",
            origin=origin or site,
            additional_headers={"Cookie": f"sessionid={visitor.cookies.get('sessionid')}"},
            open_timeout=PATIENCE,
            proxy=None,
            max_size=None,
            legacy=True,  # connects now; leaving the tab's `with` closes it
        )
        self.caught_up = self.socket.recv(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.socket.close()

    def send(self, text, id=None, **more):
        id = id or uuid.uuid4().hex
        self.socket.send(json.dumps({"text": text, "id": id, **more}))
        return id

    def until(self, wanted):
        """The next update whose HTML contains `wanted`."""
        while wanted not in (update := self.socket.recv(PATIENCE)):
            pass
        return update

    def say(self, text, id=None, **more):
        """The HTML that answers this message."""
        return self.until(f'data-answered="{self.send(text, id, **more)}"')
