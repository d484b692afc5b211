"""Tags and filters that every template may use without loading them."""

from datetime import datetime
from functools import cache
from pathlib import Path

from django import template
from django.contrib.staticfiles import finders
from django.utils.safestring import SafeString
from django.utils.timezone import localtime

from audit.search import excerpt

register = template.Library()
register.filter(excerpt)

TONES = {
    word: tone
    for tone, words in {
        "bad": "P0 紧急 停用 被拒绝 未成功",
        "warn": "P1 暂停 被限速 待处理 待受理",
        "good": "已完成 运行中 已执行 功能完成",
        "info": "进行中 待验证 部署 权限变更 管理者 执行者",
    }.items()
    for word in words.split()
}


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    """A Lucide icon from static/icons, inline so that it takes the text's colour."""
    drawing = Path(str(finders.find(f"icons/{name}.svg"))).read_text()
    return SafeString(drawing.replace("<svg", '<svg class="icon" aria-hidden="true"', 1))


@register.filter
def tone(word: str) -> str:
    """The colour of a badge that says `word`."""
    return TONES.get(word, "")


@register.filter
def moment(at: datetime | str) -> str:
    """A time in the team's zone. Cards hold theirs as ISO text."""
    local = localtime(datetime.fromisoformat(at) if isinstance(at, str) else at)
    year = "" if local.year == localtime().year else f"{local.year}年"
    return f"{year}{local.month}月{local.day}日 {local:%H:%M}"


@register.filter
def briefly(at: datetime) -> str:
    """The hour today, the day this year, and otherwise the year too."""
    local, now = localtime(at), localtime()
    if local.year != now.year:
        return f"{local.year}/{local.month}/{local.day}"
    return f"{local:%H:%M}" if local.date() == now.date() else f"{local.month}月{local.day}日"
