"""Who may do what, written from the rules and not from the declarations.

A row gives what happens at levels 0, 1, 2 and 3, first in the sandbox and then in production:

    .  refused      r  answered, and no record changes      w  written
    s  written in the sandbox      j  handed to a background job
    W, S, J  the same, after the second confirmation
    +  let through, whatever comes of it

小草莓 asks, outside onboarding. She owns status-board; 肥猫 owns frontend. A name in braces is a
row made for the cell.
"""
# ruff: noqa: E501

from typing import NamedTuple


class Row(NamedTuple):
    operation: str
    outcomes: str
    sentence: str
    arguments: dict


def row(operation, outcomes, sentence, **arguments):
    return Row(operation, outcomes, sentence, arguments)


OURS, THEIRS = "status-board", "frontend"
ORDER = "ZY-OPS-2027-0102-001"
LATER = "2099-01-02T10:00"

# fmt: off
READS = [
    row("query_tickets",        "rrrr rrrr", "查一下Bug"),
    row("query_tickets",        "rrrr rrrr", "{their_ticket}号工单怎么样了", ticket="{their_ticket}"),
    row("query_my_status",      "rrrr rrrr", "我的进度"),
    row("query_developers",     "...r ...r", "团队现在什么情况"),
    row("query_developers",     "...r ...r", "肥猫是什么级别", dev_id="DEV-002"),
    row("query_agents",         "rrrr rrrr", "有哪些Agent"),
    row("query_recent_syslogs", "rrrr rrrr", "最近有什么日志"),
    row("query_repo_status",    "++++ ++++", "仓库怎么样"),
    row("query_deployments",    "rrrr rrrr", "status-board 部署到哪一步了", module=OURS),
    row("query_deployments",    "rrrr rrrr", "frontend 部署到哪一步了", module=THEIRS),
    row("query_approvals",      "rrrr rrrr", "有什么等我授权"),
    row("query_audit",          "rrrr rrrr", "我今天做了哪些操作"),
    row("query_audit",          "...r ...r", "看肥猫的审计记录", dev_id="DEV-002"),
    row("query_health",         "rrrr rrrr", "系统健康报告"),
    row("query_broadcasts",     "rrrr rrrr", "看广播"),
    row("query_receipts",       "rrrr rrrr", f"{ORDER} 的回执交了吗", instruction_id=ORDER),
    row("query_files",          "rrrr rrrr", "这次对话里有哪些文件"),
    row("query_activity",       "rrrr rrrr", "昨天大家都干了啥", period="yesterday"),
    row("query_modules",        "rrrr rrrr", "我们有哪些模块"),
    row("query_notices",        "rrrr rrrr", "有啥新消息吗"),
    row("query_reminders",      "rrrr rrrr", "我设了哪些提醒"),
    row("help",                 "rrrr rrrr", "你能做什么"),
]

WRITES = [
    row("create_ticket",        ".sss ..ww", "给 status-board 建一个工单，标题是白屏", title="白屏", module=OURS),
    row("create_ticket",        ".sss ..ww", "给 frontend 建一个工单，标题是白屏", title="白屏", module=THEIRS),
    row("update_ticket",        ".... ..ww", "#{our_ticket} 改成P0", ticket="{our_ticket}", priority="P0"),
    row("update_ticket",        ".... ..ww", "#{our_module_ticket} 改成P0", ticket="{our_module_ticket}", priority="P0"),
    row("update_ticket",        ".... ...w", "#{their_ticket} 改成P0", ticket="{their_ticket}", priority="P0"),
    row("update_ticket",        ".sss ....", "#{our_sandbox_ticket} 改成P0", ticket="{our_sandbox_ticket}", priority="P0"),
    row("update_ticket",        ".... ....", "#{their_sandbox_ticket} 改成P0", ticket="{their_sandbox_ticket}", priority="P0"),
    row("update_ticket",        ".... ..ww", "给 #{their_ticket} 加备注：安卓也有", ticket="{their_ticket}", note="安卓也有"),
    row("update_ticket",        ".... ..ww", "把 #{their_ticket} 交给小草莓", ticket="{their_ticket}", assignee="DEV-005"),
    row("update_tickets",       ".... ..ww", "#{our_ticket} #{our_module_ticket} 改成P0", tickets=["{our_ticket}", "{our_module_ticket}"], priority="P0"),
    row("update_tickets",       ".... ...w", "#{our_ticket} #{their_ticket} 改成P0", tickets=["{our_ticket}", "{their_ticket}"], priority="P0"),
    row("update_tickets",       ".sss ....", "#{our_sandbox_ticket} #{our_other_sandbox_ticket} 改成P0", tickets=["{our_sandbox_ticket}", "{our_other_sandbox_ticket}"], priority="P0"),
    row("report_problem",       "WWWW WWWW", "我想提个真的bug：目录页白屏", title="目录页白屏"),
    row("triage_problem",       ".... ..ww", "受理第{our_problem}条反馈", problem="{our_problem}", decision="受理"),
    row("triage_problem",       ".... ...w", "受理第{their_problem}条反馈", problem="{their_problem}", decision="受理"),
    row("share_file",           ".... ..ww", "把 report.html 发给肥猫看看", name="report.html", dev_id="DEV-002"),
    row("revert_operation",     "++++ ++++", "撤销刚才的操作"),
    row("delete_ticket",        ".... ...W", "删掉工单{our_ticket}", ticket="{our_ticket}"),
    row("delete_ticket",        ".... ...W", "删掉工单{their_ticket}", ticket="{their_ticket}"),
    row("delete_ticket",        "...S ....", "删掉工单{our_sandbox_ticket}", ticket="{our_sandbox_ticket}"),
    row("submit_syslog",        ".sss ..ww", "写SYSLOG：看板接口联调完成", content="看板接口联调完成"),
    row("log_maintenance",      "..ss ..ww", "记一条维护日志：证书已续期", content="证书已续期"),
    row("submit_receipt",       ".sss ..ww", f"提交回执 {ORDER}：Phase 3 完成", instruction_id=ORDER, content="Phase 3 完成"),
    row("update_dev_status",    ".... ..ww", "把我的状态改成休假中", status="休假中"),
    row("update_dev_status",    ".... ...w", "把肥猫的状态改成休假中", status="休假中", dev_id="DEV-002"),
    row("update_agent",         ".... ...w", "暂停 AG-SY-01", agent_id="AG-SY-01", status="暂停"),
    row("create_broadcast",     "...S ...W", "发个广播：今晚十点停机", content="今晚十点停机"),
    row("deploy_to_preview",    ".sss ..ww", "把 status-board 推到测试站", module=OURS),
    row("deploy_to_preview",    "...s ...w", "把 frontend 推到测试站", module=THEIRS),
    row("confirm_preview",      ".... ..WW", "status-board 预览没问题，送天眼审核", module=OURS),
    row("confirm_preview",      ".... ...W", "frontend 预览没问题，送天眼审核", module=THEIRS),
    row("deploy_to_production", ".... ..WW", "上线 status-board", module=OURS),
    row("deploy_to_production", ".... ...W", "上线 frontend", module=THEIRS),
    row("withdraw_release",     ".... ..ww", "撤回 status-board 的上线申请", module=OURS),
    row("withdraw_release",     ".... ...w", "撤回 frontend 的上线申请", module=THEIRS),
    row("rollback_deployment",  ".... ..WW", "把 status-board 回滚到上一版", module=OURS),
    row("rollback_deployment",  ".... ...W", "把 frontend 回滚到上一版", module=THEIRS),
    row("revert_operation",     ".... ...W", "回滚第 {their_entry} 号操作", entry="{their_entry}"),
    row("set_permission_level", ".... ...W", "把肥猫升级为执行者", dev_id="DEV-002", level=2),
    row("set_permission_level", ".... ...W", "把小草莓的权限改成学习者", dev_id="DEV-005", level=1),
    row("run_directive",        ".... ...W", f"执行指令 {ORDER}：1. 写SYSLOG：联调完成", instruction_id=ORDER, content="1. 写SYSLOG：联调完成"),
    row("stop_directive",       ".... ...w", "停止指令 ZY-OPS-2027-0102-002", instruction_id="ZY-OPS-2027-0102-002"),
    row("switch_environment",   "wwww ++++", "切到正式环境", environment="production"),
    row("switch_environment",   "++++ wwww", "回沙箱", environment="preview"),
    row("set_reminder",         "ssss wwww", "明天上午十点提醒我交稿", at=LATER, content="交稿"),
    row("set_reminder",         ".... ..ww", "明天上午十点提醒肥猫交稿", at=LATER, content="交稿", dev_id="DEV-002"),
    row("set_reminder",         ".... ...W", "每周五下午三点提醒大家写周报", at=LATER, content="写周报", dev_id="ALL", repeat="weekly"),
    row("cancel_reminder",      ".... wwww", "取消{our_reminder}号提醒", reminder="{our_reminder}"),
    row("cancel_reminder",      "ssss ++++", "取消{our_sandbox_reminder}号提醒", reminder="{our_sandbox_reminder}"),
    row("nudge",                ".... ..ww", "催一下{their_ticket}号", ticket="{their_ticket}"),
    row("import_tickets",       ".... ..WW", "下面这几个都建成工单\n目录错位\n封面模糊", titles=["目录错位", "封面模糊"]),
    row("export_tickets",       ".jjj ..jj", "把没关的工单导出成Excel", status="未关闭"),
    row("invite_member",        ".... ...W", "加个新人 叫阿蓝", name="阿蓝"),
    row("save_module",          ".... ...W", "新建一个模块 reader 肥猫负责", module="reader", owners=["DEV-002"]),
    row("set_approvers",        ".... ...W", "男频授权人先换成页页", channel="男频", approvers=["DEV-001"]),
    row("create_report",        ".jjj ..jj", "生成本周周报"),
    row("publish_page",         ".JJJ ..JJ", "把 report.html 公开发布", name="report.html"),
    row("withdraw_page",        ".jjj ..jj", "把 report.html 撤下", name="report.html"),
]
# fmt: on

ROWS = READS + WRITES
