"""Changes to the rules of releasing: who approves, and which paths are protected."""

from collections.abc import Sequence

from django.db.models import Model
from django.forms.models import model_to_dict

from accounts.models import Developer
from approvals.models import Approver
from audit.origin import Origin
from audit.trail import record
from audit.transactions import exclusive


@exclusive()
def save_rule(by: Origin, rule: Model) -> None:
    before = model_to_dict(type(rule)._default_manager.get(pk=rule.pk)) if rule.pk else None
    rule.save()
    summary = f"{'修改' if before else '添加'}了{rule._meta.verbose_name}：{rule}"
    operation = f"save_{rule._meta.model_name}"
    record(by, operation, summary, row=rule, before=before, after=model_to_dict(rule))


@exclusive()
def remove_rule(by: Origin, rule: Model) -> None:
    summary = f"删除了{rule._meta.verbose_name}：{rule}"
    record(by, f"delete_{rule._meta.model_name}", summary, row=rule, before=model_to_dict(rule))
    rule.delete()


def approvers_of(channel: str) -> list[Developer]:
    return list(Developer.objects.filter(approves__channel=channel))


@exclusive()
def set_approvers(by: Origin, channel: str, people: Sequence[Developer]) -> None:
    before = approvers_of(channel)
    record(
        by,
        "set_approvers",
        f"把{channel}的授权人设为{'、'.join(each.name for each in people) or '空缺'}",
        before={"approvers": [each.number for each in before]},
        after={"approvers": [each.number for each in people]},
    )
    for seat in Approver.objects.filter(channel=channel).exclude(developer__in=people):
        remove_rule(by, seat)
    for person in dict.fromkeys(people):
        if person not in before:
            save_rule(by, Approver(channel=channel, developer=person))
