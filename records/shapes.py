"""Records as plain JSON, for the API and for cards."""

from datetime import date, datetime
from typing import Any

from django.conf import settings
from django.db.models import Model
from django.utils.timezone import localtime

from accounts.models import Developer, Module
from records.models import Agent, Attachment, Record, Ticket

Data = dict[str, Any]


def record_data(row: Record) -> Data:
    """Every field. A person is a number, with the name beside it; a module is its name."""
    data: Data = {}
    for field in row._meta.concrete_fields:
        if field.related_model is Developer:
            person = getattr(row, field.name)
            number, name = (field.name, f"{field.name}_name")
            data[number], data[name] = person and person.number, person and person.name
        else:
            source = field.name if field.related_model is Module else field.attname
            data[field.name] = plain(getattr(row, source))
    del data["deleted"], data["author_name"]
    return data | {"dev_id": data["author"], "author": row.author_name}


def plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return localtime(value).isoformat(timespec="seconds")
    return str(value) if isinstance(value, str | date | Model) else value


def ticket_data(ticket: Ticket) -> Data:
    return record_data(ticket) | {"label": ticket.tagged(ticket.title)}


def attachment_data(file: Attachment) -> Data:
    return {
        "id": file.handout,
        "name": file.name,
        "size_bytes": file.size,
        "is_picture": file.is_picture,
        "url": settings.PUBLIC_URL + file.get_absolute_url(),
    }


def agent_data(agent: Agent) -> Data:
    return {
        "agent_id": agent.account.number,
        "name": agent.account.name,
        "duty": agent.duty,
        "status": str(agent.status),
    }
