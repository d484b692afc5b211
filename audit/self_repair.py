"""The closed list of what the system may do to mend and tune itself, and its audit entry."""

from django.db import models

from audit.origin import the_system
from audit.trail import record


class SelfRepair(models.TextChoices):
    """Each is labelled with the figure that it moves."""

    REQUEUE_JOB = "requeue_job", "中断的任务"
    PAUSE_SERVICE = "pause_service", "暂停的秒数"
    RESUME_SERVICE = "resume_service", "连续失败的次数"
    SLOW_DOWN = "slow_down", "调用间隔（秒）"
    SPEED_UP = "speed_up", "调用间隔（秒）"
    RECONCILE_NOTION = "reconcile_notion", "不一致的行"
    CLEAR_TOKENS = "clear_tokens", "过期的凭据"
    SWEEP_FILES = "sweep_files", "没有用到的存储对象"


def record_repair(
    repair: SelfRepair,
    summary: str,
    *,
    reason: str,
    before: float,
    after: float,
    row: models.Model | None = None,
) -> None:
    record(
        the_system(),
        repair,
        summary,
        row=row,
        arguments={"reason": reason},
        before={repair.label: before},
        after={repair.label: after},
    )
