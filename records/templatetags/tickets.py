from datetime import date

from django import template
from django.utils import timezone
from django.utils.html import format_html

from audit.days import spell_day
from records.models import Ticket
from records.tickets.cards import steps_for

register = template.Library()

register.filter(steps_for)
register.filter(spell_day)


@register.simple_tag
def due_date(due: date | str | None, status: str) -> str:
    """Short enough for a row or a board's card. Cards in the chat hold theirs as ISO text."""
    if not due or status == Ticket.Status.DONE:
        return ""
    day = date.fromisoformat(due) if isinstance(due, str) else due
    spelled, days_late = spell_day(day), (timezone.localdate() - day).days
    tone, text = "", spelled.partition("（")[0] + "截止"
    if days_late >= 0:
        tone, text = ("badge bad", f"逾期 {days_late} 天") if days_late else ("badge warn", text)
    return format_html('<span class="{}" title="{}">{}</span>', tone, spelled, text)
