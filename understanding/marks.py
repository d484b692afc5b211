"""What the network can mark in a message. training/LABELS.md says what each mark means."""

from dataclasses import dataclass, field

TALK = (
    *("not_now", "chat", "cannot", "complaint", "pause", "yes", "no"),
    *("greeting", "thanks", "farewell", "who", "approve", "recall"),
)

_STATUSES = "待处理 进行中 待验证 已完成"
_CHOICES = {
    "status": _STATUSES,
    "is": f"{_STATUSES} 未关闭 全部",
    "priority": "P0 P1 P2 P3 up down",
    "prio": "P0 P1 P2 P3",
    "assignee": "me nobody",
    "of": "me nobody",
    "by": "me",
    "person": "me all",
    "sort": "priority due updated newest",
    "group_by": "assignee module priority status label",
    "decision": "受理 不受理",
    "repeat": "daily weekdays weekly",
    "type": "日常 Bug修复 功能完成 部署 紧急 维护",
    "format": "html docx pdf image",
    "level": "0 1 2 3",
    "channel": "男频 女频 系统 跨频",
    "state": "运行中 暂停 停用",
    "environment": "preview production",
    "wants": "ticket title assignee due priority note description module label status",
}
_SWITCHES = "again fix all mine overdue stale next one files undue wontfix release adding"
FLAGS = {name: tuple(values.split()) for name, values in _CHOICES.items()} | dict.fromkeys(
    _SWITCHES.split(), ("yes",)
)

_WHICH = (
    "ticket except of by in tagged about due_in created closed idle",
    "all of by mine is prio overdue stale",
)
# Each operation's roles, and its flags.
_OPERATIONS = {
    "query_tickets": (_WHICH[0], f"{_WHICH[1]} sort group_by next one"),
    "export_tickets": (_WHICH[0], f"{_WHICH[1]} sort"),
    "delete_ticket": _WHICH,
    "create_ticket": ("title description module assignee due label", "assignee priority files"),
    "update_ticket": (
        f"{_WHICH[0]} assignee due delay module title description note label unlabel dup",
        f"{_WHICH[1]} status priority assignee undue wontfix files wants",
    ),
    "import_tickets": ("name title", ""),
    "nudge": (f"{_WHICH[0]} module person content", f"{_WHICH[1]} release"),
    "report_problem": ("title description module", "files"),
    "triage_problem": ("number note", "decision"),
    "set_reminder": ("at content person ticket", "person repeat"),
    "cancel_reminder": ("number about", ""),
    "create_broadcast": ("content title person", "person"),
    "submit_syslog": ("content", "type"),
    "log_maintenance": ("content", ""),
    "submit_receipt": ("instruction content", ""),
    "update_dev_status": ("content person", "person"),
    "create_report": ("period person note", "format person"),
    "query_activity": ("person period", "person"),
    "query_recent_syslogs": ("person period about number", "person type"),
    "query_audit": ("person period", "person"),
    "query_developers": ("person", "person"),
    "query_modules": ("module person", "person"),
    "query_deployments": ("module period", ""),
    "query_files": ("about", ""),
    "query_receipts": ("instruction", ""),
    "query_my_status": ("", ""),
    "query_notices": ("", ""),
    "query_reminders": ("", ""),
    "query_approvals": ("", ""),
    "query_broadcasts": ("", ""),
    "query_agents": ("", ""),
    "query_health": ("", ""),
    "query_repo_status": ("", ""),
    "help": ("", ""),
    "deploy_to_preview": ("module", ""),
    "deploy_to_production": ("module", ""),
    "confirm_preview": ("module", ""),
    "withdraw_release": ("module", ""),
    "rollback_deployment": ("module", ""),
    "revert_operation": ("number", ""),
    "publish_page": ("name", ""),
    "withdraw_page": ("name", ""),
    "share_file": ("name person", ""),
    "set_permission_level": ("person", "level person"),
    "invite_member": ("name", ""),
    "save_module": ("module person alias", "person channel adding"),
    "set_approvers": ("person", "person channel adding"),
    "update_agent": ("agent", "state"),
    "run_directive": ("instruction content name", ""),
    "stop_directive": ("instruction", ""),
    "switch_environment": ("", "environment"),
}
OPERATIONS = tuple(_OPERATIONS)
ROLES_OF = {name: (*roles.split(), "unmet") for name, (roles, _) in _OPERATIONS.items()}
ROLES_OF |= dict.fromkeys(TALK, ()) | {
    "complaint": ("title",),
    "not_now": ("ticket",),
    "chat": ("ticket",),
}
FLAGS_OF = {name: (*flags.split(), "again", "fix") for name, (_, flags) in _OPERATIONS.items()}
FLAGS_OF |= dict.fromkeys(TALK, ())
ROLES = tuple(dict.fromkeys(role for roles in ROLES_OF.values() for role in roles))
KINDS = (*OPERATIONS, *TALK)
# The network scores each token for: no role, then the first and a later token of each role.
TAGS = 1 + 2 * len(ROLES)
# It scores each flag for: absent, then each value.
WIDEST_FLAG = 1 + max(map(len, FLAGS.values()))
FREE_TEXT = ("title", "description", "note", "content")


@dataclass(frozen=True)
class Span:
    role: str
    start: int
    end: int


@dataclass
class Part:
    """One request of a message, or talk that is none."""

    kind: str  # an operation, or one of TALK
    start: int
    end: int
    spans: list[Span] = field(default_factory=list)
    flags: dict[str, str] = field(default_factory=dict)
    is_how: bool = False  # asks how the operation is done
    urge: float = 1.0  # how likely it is a request to us, now
    certainty: float = 1.0  # of the operation, if so
    doubts: dict[str, float] = field(default_factory=dict)  # by role or flag
