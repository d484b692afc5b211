"""What the two sites hold."""

from django.db.models import QuerySet

from accounts.models import Module
from approvals.backends import backend_name_for
from approvals.backends.interface import Edition
from approvals.models import Deploy, Release, Target

UNFINISHED = (Deploy.Status.QUEUED, Deploy.Status.RUNNING)


def on_site(module: Module, target: Target) -> Release | None:
    return _last(_deploys(module, target).filter(status=Deploy.Status.SUCCEEDED))


def due_on_site(module: Module, target: Target) -> Release | None:
    """What the site will hold if every deploy that is under way succeeds."""
    return _last(_deploys(module, target).filter(status__in=UNFINISHED)) or on_site(module, target)


def is_switching(module: Module) -> bool:
    """Whether the production site is about to change."""
    return _deploys(module, Target.PRODUCTION).filter(status__in=UNFINISHED).exists()


def live_edition(module: Module) -> Edition:
    live = on_site(module, Target.PRODUCTION)
    return live.edition if live else Edition(module.name)


def _deploys(module: Module, target: Target) -> QuerySet[Deploy]:
    # Under another name or back end, a module's sites are other sites.
    return Deploy.objects.filter(
        module=module,
        target=target,
        release__folder=module.name,
        release__backend=backend_name_for(module),
    )


def _last(deploys: QuerySet[Deploy]) -> Release | None:
    deploy = deploys.select_related("release__requester").last()
    return deploy.release if deploy else None
