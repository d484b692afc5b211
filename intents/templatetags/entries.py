"""Chinese for the names and values in an audit entry. What is gone is shown as it was stored."""

from contextlib import suppress
from typing import Any

from django import template
from django.apps import apps
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.db.models import Field, ForeignKey

from accounts.models import Developer
from accounts.people import NUMBER
from audit.models import Entry
from intents.registry import OPERATIONS

register = template.Library()


@register.filter
def operation_label(entry: Entry) -> str:
    operation = OPERATIONS.get(entry.operation)
    return operation.label if operation else ""


@register.filter
def argument_label(entry: Entry, name: str) -> str:
    operation = OPERATIONS.get(entry.operation)
    field = operation.arguments.model_fields.get(name) if operation else None
    return (field and field.title) or name


@register.filter
def field_label(entry: Entry, name: str) -> str:
    field = _field(entry, name)
    return str(field.verbose_name) if field else name


@register.simple_tag
def field_value(entry: Entry, name: str, value: Any) -> str:
    field = _field(entry, name)
    if isinstance(field, ForeignKey) and value is not None:
        with suppress(ValueError, TypeError, ValidationError):
            value = field.remote_field.model._default_manager.filter(pk=value).first() or value
    elif field and isinstance(value, str | int):
        value = dict(field.flatchoices).get(value, value)
    return in_words(value)


@register.filter
def in_words(value: Any) -> str:
    match value:
        case bool():
            return "是" if value else "否"
        case None | "" | []:
            return "—"
        case list():
            return "、".join(map(in_words, value))
        case dict():
            return "；".join(f"{name}：{in_words(each)}" for name, each in value.items())
        case str() if NUMBER.fullmatch(value):
            return str(Developer.objects.filter(number=value).first() or value)
    return str(value)


def _field(entry: Entry, name: str) -> "Field[Any, Any] | None":
    try:
        field = apps.get_model(entry.target.partition(":")[0])._meta.get_field(name)
    except (ValueError, LookupError, FieldDoesNotExist):
        return None
    return field if isinstance(field, Field) else None
