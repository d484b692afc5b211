"""Checks of the installation itself."""

import os
import shutil
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from accounts.models import Developer
from guanghu.env_file import misspelt
from guanghu.settings.environment import ENV_FILE, NAMES_IN_FILE, PREFIX, known_names
from integrations.checkup import Finding, check, fault, fine, off
from integrations.models import Job

OVERDUE = timedelta(minutes=15)
PARKED_SHOWN = 5


@check("光湖")
def installation() -> Iterator[Finding]:
    free = shutil.disk_usage(settings.DATA_DIR).free
    room = f"数据在 {settings.DATA_DIR}，磁盘还剩 {filesizeformat(free)}。"
    yield fine(room) if free >= settings.LEAST_DISK_BYTES else fault(f"{room}请尽快清理。")
    if not Developer.objects.managers().exists():
        yield fault("还没有管理者。运行 guanghu start，打开它打印的链接来创建。")
    if settings.CHOSEN_URL:
        yield fine(f"对外的地址是 {settings.PUBLIC_URL}")
    else:
        yield off(f"没有设置 GUANGHU_PUBLIC_URL，邀请和通知里的链接会指向 {settings.PUBLIC_URL}")


@check("设置")
def variables() -> Iterator[Finding]:
    if not ENV_FILE:
        yield off("演示不读 .env。")
    elif (file := Path(ENV_FILE).absolute()).is_file():
        yield fine(f"读了 {file}。改过之后要重启光湖。")
    else:
        yield off(f"没有 {file}，只读了环境变量。")
    # Neither kind stops the start, since either may be meant for another program.
    known, given = known_names(), {name.upper() for name in os.environ} | {*NAMES_IN_FILE}
    for name in NAMES_IN_FILE:
        if PREFIX + name in known - given:
            yield off(f"{name} 没有生效。要给光湖用，请写成 {PREFIX}{name}。")
    for mistake in misspelt(sorted(given - {"GUANGHU_DEMO"}), known, PREFIX):
        yield off(f"{mistake}。")


@check("后台任务")
def background_jobs() -> Iterator[Finding]:
    parked = Job.objects.filter(state=Job.State.PARKED).order_by("-pk")
    live = Job.objects.exclude(state=Job.State.PARKED)
    # Jobs behind a failing one are old too, so only a line's first can show that nobody works.
    first_due = live.order_by("pk").values_list("due_at", flat=True).first()
    if first_due and first_due < timezone.now() - OVERDUE:
        yield fault(f"有 {live.count()} 个任务一直没有执行。请确认光湖正在运行。")
    else:
        yield fine(f"排队中的任务有 {live.count()} 个。")
    for job in live.filter(failures__gte=Job.STUCK_AT).order_by("pk")[:PARKED_SHOWN]:
        yield fault(f"「{job}」已经失败了 {job.failures} 次，还在重试：{job.reason}")
    if count := parked.count():
        listed = "".join(f"\n      {job}：{job.reason}" for job in parked[:PARKED_SHOWN])
        yield fault(f"有 {count} 个任务被搁置。解决之后，在管理后台的「后台任务」里重试。{listed}")
