"""Builds a demo installation that has been in use for two years, for benchmarks.large_data.

    python -m benchmarks.large_data_build FOLDER TICKETS ENTRIES MESSAGES

The rows are invented from a fixed seed and inserted directly. The audit chain is sealed as usual.
"""

import json
import os
import random
import sys
from datetime import UTC, datetime, timedelta
from itertools import accumulate, islice
from types import SimpleNamespace

import django
import time_machine

SPAN = timedelta(days=730)
COMMON_WORD, RARE_WORD, ABSENT_WORD = "错位", "彩蛋", "鲸鱼"

WORDS = {
    "place": "登录页 章节目录 书架 评论区 码字台 云盘 看板 设置中心 排行榜 打赏弹窗 草稿箱 封面",
    "when": "在手机上 夜间模式下 断网重连后 切换账号时 字数过万后 用Safari打开时 偶尔 第二次进入时",
    "fault": "错位 白屏 加载很慢 没有保存 显示乱码 按钮点不动 数字对不上 重复提交 图片裂开 闪退",
    "wish": "批量导出 自动翻页 按更新时间排序 快捷键 字号调节 定时发布 离线阅读 撤销",
}
REMARKS = [
    "{place}{when}{fault}，刷新以后又好了。",
    "有 {n} 位读者在群里反馈过。",
    "怀疑和上周{place}的改动有关，还没有确认。",
    "复现步骤：打开第 {n} 章，返回{place}，再点一次。",
    "编辑希望月底前能用上{wish}。",
    "接口返回 200，但是耗时 {n} ms。",
]
# What else the audit holds, beside the filing of tickets, and how often.
OTHER_ACTS = {
    ("update_ticket", "chat", "done"): 480,
    ("update_ticket", "api", "done"): 120,
    ("update_ticket", "notion", "done"): 60,
    ("update_ticket", "model", "done"): 10,
    ("submit_syslog", "chat", "done"): 120,
    ("sign_in", "page", "done"): 100,
    ("deploy_to_preview", "chat", "done"): 60,
    ("deploy_finished", "system", "done"): 60,
    ("update_ticket", "chat", "denied"): 15,
    ("deploy_to_preview", "chat", "failed"): 5,
    ("save_module", "admin", "done"): 1,
    ("create_ticket", "api", "limited"): 0.2,
    ("revert_operation", "chat", "failed"): 0.02,
}

chance = random.Random(1)


def fill_in(pattern):
    words = {kind: chance.choice(choices.split()) for kind, choices in WORDS.items()}
    return pattern.format(n=chance.randrange(2, 900), **words)


def title():
    patterns = ["Bug：{place}{when}{fault}", "第{n}章的{place}{fault}", "{place}支持{wish}"]
    return fill_in(chance.choice(patterns))


def remarks(most):
    return "".join(map(fill_in, chance.sample(REMARKS, chance.randint(1, most))))


def weighted(weights):
    values, sums = list(weights), list(accumulate(weights.values()))
    return lambda: chance.choices(values, cum_weights=sums)[0]


def moments(count):
    start = datetime.now(UTC) - SPAN - timedelta(hours=1)
    return (start + SPAN * n / count for n in range(count))


LABELS = ["安卓", "苹果", "回归", "线上", "性能", "文档", "需求", "移动端"]


def make_tickets(count, people, modules):
    from records.models import Note, Ticket
    from records.tickets import labels

    priority = weighted({"P0": 3, "P1": 17, "P2": 65, "P3": 15})
    old = weighted({"待处理": 3, "进行中": 1, "已完成": 96})
    recent = weighted({"待处理": 45, "进行中": 25, "已完成": 30})
    tickets = [
        Ticket(
            title=f"{title()}，{RARE_WORD}" if n in (7, count // 2) else title(),
            description=remarks(4) if chance.random() < 0.5 else "",
            priority=priority(),
            status=recent() if n > count - 500 else old(),
            module=chance.choice(modules) if chance.random() < 0.8 else None,
            author=chance.choice(people),
            assignee=chance.choice(people) if chance.random() < 0.6 else None,
            note_count=int(chance.random() < 0.2),
            sandbox=chance.random() < 0.02,
            deleted=chance.random() < 0.01,
            created_at=at,
        )
        for n, at in enumerate(moments(count))
    ]
    for each in tickets:
        each.updated_at = each.created_at
        each.closed_at = each.created_at if each.is_closed else None
        each.due = each.created_at.date() + timedelta(7) if chance.random() < 0.3 else None
        each.labels = chance.sample(LABELS, 2) if chance.random() < 0.3 else []
    Ticket.objects.bulk_create(tickets)
    labels.index(tickets)
    Note.objects.bulk_create(
        Note(ticket=each, author_name=each.author.name, text=remarks(2))
        for each in tickets
        if each.note_count
    )
    return tickets


def acts(count, tickets, people):
    """Each ticket's filing, and between two filings what is done about the latest few."""
    from audit.trail import image, storable

    other = weighted(OTHER_ACTS)
    filed = []
    for n, at in enumerate(moments(count)):
        if n * len(tickets) >= len(filed) * count:
            ticket = tickets[len(filed)]
            row = storable(image(ticket, ticket.audited()))
            filed.append((ticket, str(ticket), row))
            (operation, door, outcome), person = ("create_ticket", "chat", "done"), ticket.author
        else:
            (operation, door, outcome), person = other(), chance.choice(people)
        ticket, name, row = filed[-1] if operation == "create_ticket" else chance.choice(filed[-9:])
        act = SimpleNamespace(
            at=at, actor=person.number, actor_name=person.name, door=door, operation=operation,
            environment="preview" if ticket.sandbox else "production", outcome=outcome,
            counted=outcome == "done" and door in ("chat", "api", "model"),
            sentence="", arguments={}, target="", before=None, after=None,
        )  # fmt: skip
        said = ""
        if outcome != "done":
            act.summary, said = f"{name}不是你提交或负责的。", f"把 #{ticket.pk} 关了"
        elif operation == "create_ticket":
            act.summary, said = f"提交了{name}", f"帮我建一个工单，标题是{ticket.title}"
            act.target, act.after = f"records.ticket:{ticket.pk}", row
            act.arguments = {"title": ticket.title}
        elif operation == "update_ticket":
            act.summary, said = f"更新了{name}：状态改为「{ticket.status}」", f"改一下 #{ticket.pk}"
            act.target, act.after = f"records.ticket:{ticket.pk}", row
            act.before = row | {"status": "待处理"}
            act.arguments = {"ticket": ticket.pk, "status": ticket.status}
        elif operation == "sign_in":
            act.summary, act.arguments = "用密码登录", {"address": "192.0.2.7"}
        else:
            act.summary = said = remarks(1)
        if door == "chat":
            act.sentence = said
        if door == "system":
            act.actor, act.actor_name = "SYSTEM", "系统"
        yield act


def make_entries(count, tickets, people):
    """Without the ORM, which would take minutes over a million rows."""
    from django.db import connection

    from audit import chain
    from audit.models import Entry, Head

    head = Head.objects.get()
    plain = [name for name in chain.SEALED_FIELDS if name not in ("arguments", "before", "after")]
    columns = [*plain, "seal", "at", "arguments", "before", "after"]

    def sealed(act):
        act.id = head.entry = head.entry + 1
        head.seal = chain._seal(act, head.seal)
        images = (each and json.dumps(each) for each in (act.before, act.after))
        at = connection.ops.adapt_datetimefield_value(act.at)
        values = (getattr(act, name) for name in plain)
        return (*values, head.seal, at, json.dumps(act.arguments), *images)

    names, blanks = ", ".join(f'"{name}"' for name in columns), ", ".join(["%s"] * len(columns))
    rows = map(sealed, acts(count, tickets, people))
    with connection.cursor() as cursor:
        while batch := list(islice(rows, 5000)):
            cursor.executemany(
                f"INSERT INTO {Entry._meta.db_table} ({names}) VALUES ({blanks})", batch
            )
    head.signature = chain._sign(head.entry, head.seal)
    head.save()


def make_conversation(count, tickets, owner):
    from conversations.models import Message
    from records.tickets import ticket_card

    conversation = owner.conversations.create(title="很长的对话", clock=count)
    messages = []
    for number, at in enumerate(moments(count), 1):
        ticket = tickets[(number - 1) // 2 % len(tickets)]
        if number % 2:
            said = {"text": f"帮我建一个工单，标题是{ticket.title}", "speaker": owner}
        else:
            card = ticket_card(ticket)
            said = {"text": f"{ticket}建好了。", "card": card, "subject": card["subject"]}
            said |= {"status": "done", "operation": "create_ticket"}
        messages.append(
            Message(conversation=conversation, number=number, revision=number, at=at, **said)
        )
    Message.objects.bulk_create(messages)


def main(folder, tickets, entries, messages):
    os.environ |= {"GUANGHU_DATA_DIR": folder, "GUANGHU_DEMO": "1"}
    os.environ["DJANGO_SETTINGS_MODULE"] = "guanghu.settings"
    django.setup()
    from django.db import connection, transaction

    from accounts.models import Developer, Level, Module
    from audit.search.indexing import build_if_far_behind, catch_up
    from guanghu.installation import prepare
    from records.models import Syslog

    with time_machine.travel(datetime.now(UTC) - SPAN - timedelta(days=1)):
        prepare()
    # A learner reads from the sandbox, and has their readiness worked out from the audit.
    Developer.objects.filter(name="小草莓").update(
        level=Level.LEARNER, round="", practising_since=datetime.now(UTC) - timedelta(days=7)
    )
    people = list(Developer.objects.people())
    connection.cursor().execute("PRAGMA cache_size = -300000")
    with transaction.atomic():
        made = make_tickets(int(tickets), people, list(Module.objects.all()))
        Syslog.objects.bulk_create(
            Syslog(content=remarks(3), author=chance.choice(people), created_at=at)
            for at in moments(len(made) // 10)
        )
        make_entries(int(entries), made, people)
        make_conversation(int(messages), made, Developer.objects.managers().get())
    build_if_far_behind()
    catch_up()
    connection.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
