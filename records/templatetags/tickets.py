from datetime import date

from django import template
from django.utils import timezone
from django.utils.html import format_html

from audit.days import spell_day
from records.models import Ticket
from records.tickets.cards import steps_for

register = template.Library()

register.filter(steps_for)


@register.simple_tag
def due_date(due: date | str | None, status: str) -> str:
    """Cards hold theirs as ISO text."""
    if not due:
        return ""
    day = date.fromisoformat(due) if isinstance(due, str) else due
    if day < timezone.localdate() and status != Ticket.Status.DONE:
        return format_html('<span class="badge bad">逾期 · {}</span>', spell_day(day))
    return format_html("<span>{}截止</span>", spell_day(day))
