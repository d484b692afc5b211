"""Notion's API at version 2025-09-03, as strict as its documentation says that it is."""

import time
from datetime import UTC, datetime
from urllib.parse import quote
from uuid import UUID, uuid4

from tests.standins.server import Refuse, StandIn, route

TOKEN = "ntn_" + "standin0" * 5
BOT = {"object": "user", "id": str(uuid4())}
PERSON = {"object": "user", "id": str(uuid4())}
ID = r"(?P<id>[\da-f-]{36})"
CODES = {400: "validation_error", 401: "unauthorized", 404: "object_not_found"}
LISTS = ("title", "rich_text", "multi_select", "people", "relation")


def refuse(message, status=400):
    body = {"object": "error", "status": status, "code": CODES[status], "message": message}
    raise Refuse(status, body)


def this_minute():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:00.000Z")


def select(*names, type="select"):
    return {type: {"options": [{"name": name} for name in names]}}


def status(to_do, in_progress, complete):
    groups = {"To-do": to_do, "In progress": in_progress, "Complete": complete}
    options = [{"name": name, "group": group} for group, names in groups.items() for name in names]
    return {"status": {"options": options}}


def text(content):
    return [{"type": "text", "text": {"content": content}, "plain_text": content}]


class Source:
    """A data source. Its public methods are what a person does in Notion's own app."""

    def __init__(self, notion, title, columns, database_id):
        self.notion, self.title, self.database_id = notion, title, database_id
        self.id, self.columns, self.pages = str(uuid4()), {}, []
        self.nested = []  # the data sources inside it, if it is a wiki
        for name, schema in columns.items():
            self.set_column(name, schema)
        if [column["type"] for column in self.columns.values()].count("title") != 1:
            refuse("Exactly one title property is required.")

    @property
    def url(self):
        return f"https://www.notion.so/team/{UUID(self.database_id).hex}?v={uuid4().hex}"

    def set_column(self, name, schema):
        ((kind, details),) = schema.items()
        details = dict(details)
        if kind in ("select", "multi_select", "status"):
            options = [each | {"id": each["name"][::-1]} for each in details.get("options", [])]
            details["options"] = options
        if kind == "status":
            details["groups"] = [
                {"name": group, "option_ids": [o["id"] for o in options if o["group"] == group]}
                for group in ("To-do", "In progress", "Complete")
            ]
        fresh = "title" if kind == "title" else quote(f":{uuid4().hex[:6]}")
        column_id = self.columns.get(name, {}).get("id", fresh)
        self.columns[name] = {"id": column_id, "name": name, "type": kind, kind: details}

    def rename_column(self, old, new):
        self.columns[new] = self.columns.pop(old) | {"name": new}

    def add(self, **cells):
        with self.notion.lock:
            return self.edit(self._new_page(PERSON), **cells)

    def edit(self, page, **cells):
        with self.notion.lock:
            page["cells"].update({self.columns[name]["id"]: cells[name] for name in cells})
            page.update(last_edited_time=this_minute(), last_edited_by=PERSON)
        return page

    def live(self):
        return [page for page in self.pages if not page["in_trash"]]

    def cells(self, page):
        return {name: page["cells"].get(each["id"], "") for name, each in self.columns.items()}

    def rows(self):
        with self.notion.lock:
            return [self.cells(page) for page in self.live()]

    def _new_page(self, creator):
        page = {
            "id": str(uuid4()),
            "source": self,
            "cells": {},
            "in_trash": False,
            "created_by": creator,
            "created_time": this_minute(),
            "listed_at": time.monotonic() + self.notion.listing_delay,
        }
        self.pages.append(page)
        self.notion.pages[page["id"]] = page
        return page


class Notion(StandIn):
    query_limit = 10_000
    listing_delay = 0  # seconds until a new page shows in queries

    def __init__(self):
        super().__init__()
        self.home = str(uuid4())  # the one page that is shared with the integration
        self.sources, self.pages, self._cursors = {}, {}, {}

    @property
    def home_url(self):
        return f"https://www.notion.so/team/Guanghu-{UUID(self.home).hex}?pvs=4"

    def add_database(self, title, columns, database_id=None):
        source = Source(self, title, columns, database_id or str(uuid4()))
        self.sources[source.id] = source
        return source

    def __getitem__(self, title):
        (source,) = (source for source in self.sources.values() if source.title == title)
        return source

    def check(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            refuse("API token is invalid.", 401)
        if request.headers["Notion-Version"] != "2025-09-03":
            refuse("This stand-in speaks one version.")
        if len(request.body) > 500_000:
            refuse("Request body too large.")

    @route("GET", "/v1/users/me")
    def me(self, request):
        return BOT | {"type": "bot", "name": "光湖", "bot": {"workspace_name": "光湖工作区"}}

    @route("GET", f"/v1/blocks/{ID}/children")
    def list_children(self, request, id):
        _existing({self.home: True}, id)
        databases = {source.database_id: source.title for source in self.sources.values()}
        blocks = [{"id": str(uuid4()), "type": "paragraph", "paragraph": {}}] + [
            {"id": each, "type": "child_database", "child_database": {"title": title}}
            for each, title in databases.items()
        ]
        return self._listing(request.query, lambda: (blocks, False), dict)

    @route("POST", "/v1/databases")
    def create_database(self, request):
        body = request.json
        _existing({self.home: True}, body["parent"]["page_id"])
        columns = body.get("initial_data_source", {}).get("properties", {"Name": {"title": {}}})
        source = self.add_database(_joined(body["title"]), columns)
        return self.get_database(request, source.database_id)

    @route("GET", f"/v1/databases/{ID}")
    def get_database(self, request, id):
        if id == self.home:
            refuse(f"Provided ID {id} is a page, not a database.")
        own = [{"id": s.id, "name": s.title} for s in self.sources.values() if s.database_id == id]
        return {"object": "database", "id": id, "data_sources": _existing({id: own}, id)}

    @route("GET", f"/v1/data_sources/{ID}")
    def get_source(self, request, id):
        source = _existing(self.sources, id)
        return {
            "object": "data_source",
            "id": id,
            "title": text(source.title),
            "url": f"https://www.notion.so/{UUID(source.database_id).hex}",
            "in_trash": False,
            "properties": source.columns,
        }

    @route("PATCH", f"/v1/data_sources/{ID}")
    def update_source(self, request, id):
        for name, schema in request.json["properties"].items():
            _existing(self.sources, id).set_column(name, schema)
        return self.get_source(request, id)

    @route("POST", f"/v1/data_sources/{ID}/query")
    def query(self, request, id):
        source, body = _existing(self.sources, id), request.json

        def matching():
            pages = [page for page in source.live() if page["listed_at"] <= time.monotonic()]
            if "filter" in body:
                pages = list(filter(_condition(source, body["filter"]), pages))
            sort = body.get("sorts", [{"timestamp": "id", "direction": "ascending"}])[0]
            pages.sort(key=lambda p: p[sort["timestamp"]], reverse=sort["direction"] != "ascending")
            return pages[: self.query_limit], len(pages) > self.query_limit

        listing = self._listing(body, matching, _shown)
        if body.get("result_type") != "page":
            listing["results"] += [self.get_source(request, each.id) for each in source.nested]
        return listing

    @route("POST", "/v1/pages")
    def create_page(self, request):
        source = _existing(self.sources, request.json["parent"].get("data_source_id"))
        cells = _accepted(source, request.json["properties"])
        return _saved(source._new_page(BOT), cells)

    @route("GET", f"/v1/pages/{ID}")
    def get_page(self, request, id):
        return _shown(_existing(self.pages, id))

    @route("PATCH", f"/v1/pages/{ID}")
    def update_page(self, request, id):
        page, body = _existing(self.pages, id), request.json
        if page["in_trash"] and body.get("in_trash") is not False:
            refuse("Can't edit block that is archived. You must unarchive it before editing.")
        cells = _accepted(page["source"], body.get("properties", {}))
        page["in_trash"] = body.get("in_trash", False)
        return _saved(page, cells)

    def _listing(self, asked, find, show):
        size = int(asked.get("page_size", 100))
        if size > 100:
            refuse("body.page_size should be ≤ 100.")
        if "start_cursor" not in asked:
            items, capped = find()
        elif asked["start_cursor"] in self._cursors:
            items, capped = self._cursors[asked["start_cursor"]]
        else:
            refuse("The start_cursor provided is invalid.")
        cursor = str(uuid4()) if items[size:] else None
        if cursor:
            self._cursors[cursor] = items[size:], capped
        return {
            "object": "list",
            "results": [show(item) for item in items[:size]],
            "has_more": bool(cursor),
            "next_cursor": cursor,
            "request_status": {"type": "incomplete" if capped and not cursor else "complete"},
        }


def _existing(things, id):
    return things.get(id) or refuse(f"Could not find {id}. Is it shared with you?", 404)


def _column(source, name):
    return source.columns.get(name) or refuse(f"{name} is not a property that exists.")


def _condition(source, asked):
    if "and" in asked:
        conditions = [_condition(source, each) for each in asked["and"]]
        return lambda page: all(holds(page) for holds in conditions)
    if stamp := asked.get("timestamp"):
        since = datetime.fromisoformat(asked[stamp]["on_or_after"])
        return lambda page: datetime.fromisoformat(page[stamp]) >= since
    column = _column(source, asked["property"])
    if column["type"] not in asked:
        refuse(f"database property {column['type']} does not match the filter")
    return lambda page: page["cells"].get(column["id"]) == asked[column["type"]]["equals"]


def _joined(items):
    if len(items) > 100:
        refuse("rich_text.length should be ≤ 100.")
    pieces = [item["text"]["content"] for item in items]
    if any(len(piece.encode("utf-16-le")) > 4000 for piece in pieces):
        refuse("text.content.length should be ≤ 2000.")
    return "".join(pieces)


def _accepted(source, properties):
    cells = {}
    for name, cell in properties.items():
        column = _column(source, name)
        kind = column["type"]
        if kind not in cell or kind in ("people", "created_by", "created_time"):
            refuse(f"{name} is expected to be {kind}.")
        value = cell[kind]
        if kind in ("title", "rich_text"):
            cells[column["id"]] = _joined(value)
        elif kind == "date" and value and len(value["start"]) == len("2027-01-08"):
            cells[column["id"]] = value["start"]
        elif kind == "date":
            moment = value and datetime.fromisoformat(value["start"])
            cells[column["id"]] = moment.isoformat(timespec="milliseconds") if moment else ""
        else:
            chosen = value if kind == "multi_select" else [value] * bool(value)
            cells[column["id"]] = ",".join(_option(column, each["name"]) for each in chosen)
    return cells


def _option(column, name):
    options = column[column["type"]]["options"]
    if name not in [option["name"] for option in options]:
        if column["type"] == "status":
            refuse(f'Invalid status option. Status option "{name}" does not exist.')
        if "," in name or len(name) > 100:
            refuse("Invalid select option, commas not allowed.")
        options.append({"id": name[::-1], "name": name})
    return name


def _saved(page, cells):
    page["cells"].update(cells)
    page.update(last_edited_time=this_minute(), last_edited_by=BOT)
    return _shown(page)


def _shown(page):
    source = page["source"]
    stamps = ("id", "in_trash", "created_by", "created_time", "last_edited_by", "last_edited_time")
    return {name: page[name] for name in stamps} | {
        "object": "page",
        "url": f"https://www.notion.so/{UUID(page['id']).hex}",
        "parent": {"type": "data_source_id", "data_source_id": source.id},
        "properties": {
            name: _cell(column, page["cells"].get(column["id"]))
            for name, column in source.columns.items()
        },
    }


def _cell(column, content):
    kind = column["type"]
    if not content:
        value = [] if kind in LISTS else None
    elif kind in ("title", "rich_text"):
        value = text(content)
    elif kind == "date":
        value = {"start": content, "end": None}
    else:
        value = (
            [{"name": name} for name in content.split(",")] if kind in LISTS else {"name": content}
        )
    return {"id": column["id"], "type": kind, kind: value}
