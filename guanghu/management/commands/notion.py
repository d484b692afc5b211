import sys
from collections.abc import Iterable
from functools import partial
from typing import Any, TypeVar

from django.conf import settings
from django.core.management import CommandParser
from django.urls import reverse
from tqdm import tqdm

from accounts.errors import Invalid
from accounts.names import name_key, quoted
from audit.models import Door
from audit.origin import the_system
from guanghu.installation import InstallationCommand
from integrations.notion import client
from integrations.notion.sources import source_at
from records.notion import mirrors, setup
from records.notion.layout import Layout
from records.notion.models import Mirror
from records.notion.report import mapping_of
from records.notion.tables import KEY, TABLES

T = TypeVar("T")

FREE_PLAN = "提醒：两人以上的 Notion 免费工作区一共只能建 1000 个块，每条记录都会占用，删了也不退。"


class Command(InstallationCommand):
    help = "创建或接入 Notion 数据库。"

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("setup", help="在一个页面下创建还没有的正式和沙箱数据库")
        create.add_argument("page", help="页面的链接")
        adopt = actions.add_parser("adopt", help="接入一个已有的数据库，并导入它的行")
        adopt.add_argument("table", help="、".join(table.word for table in TABLES.values()))
        adopt.add_argument("url", help="数据库的链接")
        adopt.add_argument("--sandbox", action="store_true", help="用来放沙箱里的记录")
        adopt.add_argument("--yes", action="store_true", help="不再询问，直接导入")
        for flag, shape in [("--column", "优先级=紧急程度"), ("--option", "搁置=待处理")]:
            adopt.add_argument(flag, action="append", default=[], help=f"改正对应，如 {shape}")
        actions.add_parser("status", help="列出数据库和列的对应关系")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        getattr(self, action)(**options)

    def setup(self, page: str, **options: Any) -> None:
        page_id = client.id_in(page)
        self.stdout.write(FREE_PLAN)
        for table, sandbox in setup.purposes():
            same_purpose = Mirror.objects.filter(table=table.name, sandbox=sandbox)
            if mirror := same_purpose.filter(state=Mirror.State.ON).first():
                self.stdout.write(f"{mirrors.purpose_of(mirror)}已经在{mirror}里，不再创建。")
                continue
            source = setup.database_under(page_id, table, sandbox)
            self.start(mirrors.propose(table, source, sandbox))
        self.stdout.write("好了。光湖运行时，已有的记录会陆续出现在 Notion 里。")

    def adopt(self, table: str, url: str, sandbox: bool, yes: bool, **options: Any) -> None:
        tables = {name: each for each in TABLES.values() for name in (each.word, each.label)}
        chosen = _one_of(tables, table)
        mirror = mirrors.propose(chosen, setup.patiently(partial(source_at, url)), sandbox)
        _correct(mirror, options["column"], options["option"])
        self.show(mirror)
        if yes or _agreed("照这样导入并开始同步吗？[y/N] "):
            self.start(mirror)
        else:
            page = settings.PUBLIC_URL + reverse("admin:records_mirror_change", args=[mirror.pk])
            self.stdout.write(
                f"没有导入。可以先在 {page} 改正，再运行一次（加 --yes 则不再询问）。"
            )

    def status(self, **options: Any) -> None:
        everything = Mirror.objects.order_by("sandbox", "pk")
        for mirror in everything:
            self.show(mirror)
        if not everything:
            self.stdout.write("还没有数据库。请运行 guanghu notion setup <Notion 页面的链接>。")

    def show(self, mirror: Mirror) -> None:
        heading = f"{mirrors.purpose_of(mirror)}：{mirror}，{mirror.get_state_display()}"
        self.stdout.write("\n  ".join([heading, *mapping_of(mirror)]))

    def start(self, mirror: Mirror) -> None:
        # Notion does not say how many rows there are, so the bar counts and has no end.
        with tqdm(desc=f"导入{mirror}", unit=" 行", disable=None, leave=False) as progress:
            intake = setup.adopt(the_system(Door.COMMAND), mirror, progress.update)
        imported = f"，导入了 {intake.added} 行" if intake.added else ""
        self.stdout.write(f"{mirrors.purpose_of(mirror)}放在{mirror}{imported}：{mirror.url}")
        for column, cells in intake.unread.items():
            self.stdout.write(f"  「{column}」列有 {cells} 格没认出来，光湖里留空或用了默认值。")


def _agreed(question: str) -> bool:
    return sys.stdin.isatty() and name_key(input(question)) in ("y", "yes", "是", "好")


def _one_of(named: dict[str, T], typed: str) -> T:
    found = [each for name, each in named.items() if name == typed]
    found = found or [each for name, each in named.items() if name_key(name) == name_key(typed)]
    if not found:
        raise Invalid(f"没有{quoted(typed)}，可以用的是：{'、'.join(named)}。")
    return found[0]


def _pairs(typed: Iterable[str]) -> Iterable[tuple[str, str]]:
    for pair in typed:
        name, equals, value = pair.replace("＝", "=").partition("=")
        if not equals:
            raise Invalid(f"{quoted(pair)}里少了等号，请写成「名字=对应」。")
        yield name.strip(), value.strip()


def _correct(mirror: Mirror, columns: list[str], options: list[str]) -> None:
    by, layout = the_system(Door.COMMAND), Layout(mirror)
    fields = {field.label: field.name for field in layout.table.fields if field is not KEY}
    ids = {column.name: column.id for column in layout.columns.values()}
    chosen = {_one_of(fields, a): b and _one_of(ids, b) for a, b in _pairs(columns)}
    mirrors.correct(by, mirror, chosen, {})
    slots = [slot for slot in Layout(mirror).slots.values() if slot.field.choices]
    for option, value in _pairs(options):
        slot, value = _one_of({v: (each, v) for each in slots for v in each.field.choices}, value)
        option = _one_of({name: name for name in slot.column.options}, option)
        mirrors.correct(by, mirror, {}, {slot.field.name: {option: value}})
