"""What each cell of the registry walk finds in place, so that there is something to act on."""

import re
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from accounts.actor import acting
from accounts.models import Module
from approvals.approvers import require_approvers
from approvals.models import Approver, Release
from audit.models import Door
from audit.origin import the_system
from guanghu.demo.site import name_approvers
from integrations import git
from intents.directives import runner
from intents.models import Directive
from intents.registry import Call
from mindspace import facade
from mindspace.models import Publication
from records import problems
from records.models import Agent, Ticket
from records.tickets import create_ticket
from routine.models import Reminder
from tests.intents.expectations import OURS, THEIRS

TICKETS = {
    "our_ticket": ("小草莓", THEIRS, "production"),
    "our_module_ticket": ("肥猫", OURS, "production"),
    "their_ticket": ("肥猫", THEIRS, "production"),
    "our_sandbox_ticket": ("小草莓", OURS, "preview"),
    "our_other_sandbox_ticket": ("小草莓", OURS, "preview"),
    "their_sandbox_ticket": ("肥猫", OURS, "preview"),
}


def make_repository(folder):
    """Gives its one commit."""
    for module in (OURS, THEIRS):
        (folder / module).mkdir(parents=True)
        (folder / module / "index.html").write_text("<!doctype html><title>看板</title>")
    return git.commit_everything(folder, "第三版", "小草莓")


def arrange(team, row, tip):
    """Gives the numbers that the row's names in braces stand for."""
    team("肥猫", level=0, status="")
    Agent.objects.update(status="运行中")
    if "module" in row.arguments and not re.search("ticket|module", row.operation):
        module = Module.objects.get(name=row.arguments["module"])
        set_up_releases(module, tip, with_request=row.operation == "withdraw_release")
    if row.operation in ("publish_page", "share_file"):
        _page(team("小草莓"))
    if row.operation == "withdraw_page":
        owner = team("小草莓")
        Publication.objects.all().delete()
        facade.publish(acting(owner, Door.SYSTEM), owner, _page(owner).page_id, 1)
    if row.operation == "import_tickets":
        Ticket.objects.update(deleted=True)
    if row.operation == "export_tickets":
        _number(team, "their_ticket")
    if row.operation == "stop_directive":
        _running_directive(team("冰朔"), row.arguments["instruction_id"])
    return {name: _number(team, name) for name in re.findall(r"{(\w+)}", row.sentence)}


def _number(team, name):
    if name.endswith("_reminder"):
        her, at = team("小草莓"), timezone.now() + timedelta(days=1)
        times = {"first_at": at, "next_at": at, "sandbox": "sandbox" in name}
        return Reminder.objects.create(author=her, recipient=her, content="交稿", **times).pk
    if name.endswith("_problem"):
        module = Module.objects.get(name=OURS if name == "our_problem" else THEIRS)
        by = acting(team("花尔"), Door.SYSTEM, environment="production")
        return problems.report(by, [], title="白屏", module=module).pk
    author, module, environment = TICKETS.get(name, TICKETS["their_ticket"])
    by = acting(team(author), Door.SYSTEM, environment=environment)
    ticket = create_ticket(by, title="白屏", module=Module.objects.get(name=module))
    return by.entries[0].id if name == "their_entry" else ticket.pk


def _page(owner):
    session = str(owner.conversations.values_list("pk", flat=True).first() or "elsewhere")
    return facade.save(the_system(), owner, session, "report.html", b"<h1>1</h1>", run_id=session)


def _running_directive(manager, instruction_id):
    directive = Directive.objects.filter(instruction_id=instruction_id).first()
    steps = [{"number": 1, "text": "写日志"}]
    by = Call.of(manager, Door.API)
    runner.start(by, directive or Directive(instruction_id=instruction_id), steps)


def set_up_releases(module, tip, with_request):
    """Two versions have gone live, and the tip is on the preview site."""
    if not Approver.objects.exists():
        name_approvers()
    Release.objects.update(previous=None, restores=None)
    Release.objects.all().delete()
    owner = module.owners.get()

    def release(kind, state, commit, target, **more):
        made = module.releases.create(
            kind=kind, state=state, commit=commit, requester=owner, **more,
            folder=module.name, channel=module.channel, backend=settings.DEPLOY_BACKEND,
        )  # fmt: skip
        made.deploys.create(module=module, target=target, status="succeeded")
        return made

    first = release("production", "published", "1" * 40, "production")
    release("production", "published", "2" * 40, "production", previous=first)
    release("preview", "previewed", tip, "preview")
    if with_request:
        request = release("production", "unconfirmed", tip, "preview")
        request.approvals.set(require_approvers(module, owner), bulk=False)
