"""Keeping the mirror of a remote site repository fresh, since 上线 has to answer at once."""

from django.conf import settings

from integrations import mirror, outbox

REPOSITORY = outbox.Service("site-repository", "站点仓库")
FETCH, KEY = "site-repository.fetch", "mirror"


def _is_mirrored() -> bool:
    return bool(settings.SITE_REMOTE) and settings.DEPLOY_BACKEND == "builtin"


def ask() -> None:
    if _is_mirrored():
        # A refusal, such as of bad credentials, is not worth repeating at once.
        refused = REPOSITORY.jobs.filter(state=outbox.Job.State.PARKED).exists()
        outbox.enqueue_once(FETCH, KEY, label="拉取站点仓库", delay=60 if refused else 0)
    elif REPOSITORY.jobs.exists():  # left by an earlier setting, and its failure with it
        outbox.cancel(REPOSITORY, KEY)


@outbox.handler(FETCH, REPOSITORY)
def fetch(job: outbox.Job) -> None:
    if _is_mirrored():
        mirror.fetch(settings.SITE_REMOTE, settings.SITE_REPOSITORY)
    outbox.cancel(REPOSITORY, KEY, parked_only=True)


def trouble() -> str:
    """Why the latest fetch failed, if it did."""
    return REPOSITORY.jobs.exclude(reason="").values_list("reason", flat=True).last() or ""
