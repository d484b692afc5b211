"""Filling an empty installation with the demo."""

from django.contrib.auth.hashers import make_password

from accounts.actor import acting
from accounts.models import Developer, Module
from audit.models import Door, Entry, Environment
from audit.origin import the_system
from audit.trail import record
from audit.transactions import exclusive
from guanghu.demo.site import create_site
from guanghu.demo.team import create_team
from records import rows, tickets
from records.models import MaintenanceEntry, Syslog

TICKETS = [
    ("肥猫", "frontend", "P1", "进行中", "Bug：手机上章节目录错位"),
    ("桔子", "dynamic-comic", "P2", "待处理", "动态漫支持自动翻页"),
    ("小草莓", "status-board", "P2", "待处理", "看板增加本周更新字数"),
    ("燕樊", "cloud-drive", "P0", "已完成", "Bug：上传大文件时进度条卡住"),
]
SYSLOGS = [
    ("燕樊", "Bug修复", "云盘改成分片上传，大文件不再卡住"),
    ("匆匆那年", "功能完成", "码字工作台的自动保存做好了"),
    ("小草莓", "日常", "看板接口联调完成，下一步补图表"),
]


def is_demo() -> bool:
    return Entry.objects.filter(operation="create_demo", actor=the_system().number).exists()


@exclusive()
def seed(password: str) -> None:
    system = the_system()
    record(system, "create_demo", "创建了演示数据")
    create_team(system, make_password(password))
    create_site()
    fill()


@exclusive()
def fill() -> None:
    """The team's records."""
    speaking = {
        person.name: acting(person, Door.SYSTEM, environment=Environment.PRODUCTION)
        for person in Developer.objects.people()
    }
    for name, module, priority, status, title in TICKETS:
        its_module = Module.objects.get(name=module)
        tickets.create_ticket(
            speaking[name], title=title, module=its_module, priority=priority, status=status
        )
    for name, kind, content in SYSLOGS:
        rows.add(speaking[name], Syslog(content=content, type=kind), "submit_syslog")
    rows.add(speaking["冰朔"], MaintenanceEntry(content="HTTPS 证书已续期"), "log_maintenance")
