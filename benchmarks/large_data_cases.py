"""What benchmarks.large_data asks for. A case is a function of the site and the round."""

from datetime import UTC, datetime, timedelta

from benchmarks.large_data_build import ABSENT_WORD, COMMON_WORD, RARE_WORD

MANAGER, LEARNER = "TCS-0002", "DEV-005"
WORDS = [COMMON_WORD, RARE_WORD, ABSENT_WORD]
ORDER, NEW_ORDER = "ZY-OPS-2027-0102-001", "ZY-OPS-2027-0102-002"
LONG_AGO = datetime.now(UTC).date() - timedelta(days=400)


def operation(name, sentence, /, by=MANAGER, confirm=True, **arguments):
    """Over REST and on the socket. {n} differs each time, and {flip} is 1 or 2 by turns."""

    def filled(value, site, n):
        return (
            value.format(n=n, flip=n % 2 + 1, entry=site.entry) if isinstance(value, str) else value
        )

    def rest(site, round):
        values = {key: filled(value, site, round) for key, value in arguments.items()}
        response = (site.callers[by].confirmed if confirm else site.callers[by].run)(name, **values)
        assert response.json()["success"] or response.json().get("confirmToken"), response.text

    def socket(site, round):
        answer = site.tabs[by].say(filled(sentence, site, round))
        if confirm and 'data-say="确认执行"' in answer:
            site.tabs[by].say("确认执行")

    label = f"`{name}` {' '.join(f'{key}={value}' for key, value in arguments.items())}".strip()
    label += (" (learner)" if by == LEARNER else "") + ("" if confirm else " (to the question)")
    yield label, "REST", rest
    if sentence:
        yield label, "socket", socket


def page(path, by=MANAGER):
    """{deep} is page 1,001 of the large data, and {chat} the longest conversation."""

    def get(site, round):
        client = site.callers[by] if path.startswith("/api/") else site.visitors[by]
        response = client.get(path.format(deep=site.tickets // 100 + 1, chat=site.chat))
        assert response.status_code == 200, (path, response.status_code)

    door = {"api": "REST", "admin": "admin"}.get(path.split("/")[1], "page")
    yield f"`{path}`" + (" (learner)" if by == LEARNER else ""), door, get


def pages(path, *queries, by=MANAGER):
    for query in queries:
        yield from page(f"{path}?{query}" if query else path, by)


def reads():
    yield from operation("query_tickets", "看看所有工单")
    yield from operation("query_tickets", "看看所有工单", by=LEARNER)
    yield from operation("query_tickets", "没关的工单", status="未关闭")
    yield from operation("query_tickets", "已完成的工单有哪些", status="已完成")
    yield from operation("query_tickets", "有哪些P0工单", priority="P0")
    yield from operation("query_tickets", "frontend 有哪些工单", module="frontend")
    yield from operation("query_tickets", None, mine=True)
    yield from operation("query_tickets", "我的工单还有几个没关", mine=True, status="未关闭")
    yield from operation("query_tickets", "2号工单怎么样了", ticket=2)
    for filters in [
        *({"assignee": "NONE"}, {"due": "overdue"}, {"closed": "last_week"}, {"label": "安卓"}),
        *({"status": "未关闭", "sort": "priority"}, {"group_by": "assignee"}),
    ]:
        yield from operation("query_tickets", None, **filters)
    yield from operation("query_my_status", "我的进度")
    yield from operation("query_my_status", "我的进度", by=LEARNER)
    yield from operation("query_audit", "看审计记录")
    yield from operation("query_audit", "看审计记录", by=LEARNER)
    yield from operation("query_developers", "团队现在什么情况")
    yield from operation("query_agents", "有哪些Agent")
    yield from operation("query_recent_syslogs", "最近有什么日志")
    yield from operation("query_repo_status", "仓库怎么样")
    yield from operation("query_deployments", "status-board 部署到哪一步了", module="status-board")
    yield from operation("query_approvals", "有什么等我授权")
    yield from operation("query_health", "系统健康报告")
    yield from operation("query_broadcasts", "看广播")
    yield from operation("query_receipts", f"{ORDER} 的回执交了吗", instruction_id=ORDER)
    yield from operation("query_files", "这次对话里有哪些文件")
    yield from operation("help", "你能做什么")
    yield from pages("/api/tickets", "", "page={deep}")
    for path in ["/api/syslogs", "/api/agents", "/api/dev/DEV-005", "/api/tools"]:
        yield from page(path)

    for path in [
        *("/chat/{chat}", "/chat/{chat}/before/50", "/chat/list/1", "/account", "/releases"),
        *("/tickets/2", "/audit/9", "/logs", "/logs/maintenance", "/logs/receipts"),
        *("/logs/broadcasts", "/admin/", "/admin/accounts/developer/", "/admin/audit/entry/9/"),
    ]:
        yield from page(path)
    yield from pages("/tickets", "", by=LEARNER)
    yield from pages("/tickets", "", "status=未关闭", "priority=P0", "module=frontend", "mine=on")
    yield from pages("/tickets", "page={deep}", "assignee=DEV-002", "assignee=NONE", "label=安卓")
    yield from pages("/tickets", "due=overdue", "created=last_month", "closed=last_month")
    yield from pages("/tickets", "idle_days=7", "sort=due", "sort=updated", "sort=priority")
    yield from pages("/tickets", "status=未关闭&sort=due", "status=已完成&sort=updated")
    yield from pages("/tickets/board", "", "module=frontend", "assignee=DEV-002", "sort=priority")
    yield from pages("/audit", "", "outcome=limited", by=LEARNER)
    yield from pages("/audit", "", "actor=DEV-002", "outcome=limited", "door=mcp", "door=api")
    yield from pages("/audit", "environment=preview", f"day={LONG_AGO}", "page={deep}")
    yield from pages("/audit", f"actor=DEV-002&day={LONG_AGO}")
    yield from pages("/admin/audit/entry/", "", "outcome__exact=denied", "actor=DEV-002")
    yield from pages("/admin/audit/entry/", "operation=revert_operation", "p={deep}")
    yield from pages("/admin/audit/entry/", "period=week")
    yield from pages("/admin/records/ticket/", "", "status__exact=待处理", "deleted__exact=1")
    yield from pages("/admin/records/ticket/", "priority__exact=P0", "p={deep}")
    for model in ["records/syslog", "accounts/module", "approvals/release", "integrations/job"]:
        yield from page(f"/admin/{model}/")


def searches():
    for word in WORDS:
        yield from operation("query_tickets", f"搜一下带「{word}」的工单", keyword=word)
    for path in ["/tickets", "/logs", "/audit", "/chat/search"]:
        yield from pages(path, *(f"keyword={word}" for word in WORDS))
    for path in ["/tickets", "/audit"]:
        yield from pages(path, "keyword=登录 白屏", "keyword=蛋", "keyword=30")
    yield from pages("/audit", f"keyword={COMMON_WORD}", by=LEARNER)
    for path in ["/admin/records/ticket/", "/admin/audit/entry/"]:
        yield from pages(path, *(f"q={word}" for word in WORDS))


def writes():
    yield from operation("create_ticket", "建个工单：登录页白屏", title="登录页白屏")
    yield from operation("create_ticket", "建个工单：登录页白屏", by=LEARNER, title="登录页白屏")
    yield from operation("update_ticket", "#2 改成P{flip}", ticket=2, priority="P{flip}")
    yield from operation("submit_syslog", "写SYSLOG：联调完成", content="联调完成")
    yield from operation("log_maintenance", "记一条维护日志：已续期", content="已续期")
    yield from operation(
        "submit_receipt", f"提交回执 {ORDER}：好", instruction_id=ORDER, content="好"
    )
    yield from operation("update_dev_status", "把我的状态改成休假{n}天", status="出差{n}天")
    yield from operation("update_agent", "暂停 AG-SY-01", agent_id="AG-SY-01", status="暂停")
    yield from operation("create_broadcast", "发个广播：今晚停机", content="今晚停机")
    yield from operation("switch_environment", "切到正式环境", environment="production")
    # These cannot be done over and over, so they stop once everything has been checked.
    yield from operation("delete_ticket", "删掉工单3", confirm=False, ticket=3)
    yield from operation(
        "set_permission_level", "把肥猫升级为执行者", confirm=False, dev_id="DEV-002", level=2
    )
    yield from operation("deploy_to_production", "上线 frontend", confirm=False, module="frontend")
    yield from operation(
        "revert_operation", "回滚第 {entry} 号操作", confirm=False, entry="{entry}"
    )
    steps = "1. 写SYSLOG：联调完成"
    yield from operation(
        "run_directive", f"执行指令 {NEW_ORDER}：{steps}", confirm=False,
        instruction_id=NEW_ORDER, content=steps,
    )  # fmt: skip
    # Last, as its jobs go on in the background.
    yield from operation("create_report", "生成本周周报")
