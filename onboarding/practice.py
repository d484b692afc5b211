"""Which module a person practises on: their own if it can be deployed, or else a lent one."""

from functools import partial

from django.conf import settings
from django.db import transaction

from accounts.errors import Refusal
from accounts.models import Developer, Module, Round
from approvals.backends import PRACTICE_MODULE, backend_name_for, backend_named
from approvals.practice import give_practice_module
from audit.origin import the_system
from audit.trail import record
from audit.transactions import exclusive, unlocked
from integrations import git


def module_for(developer: Developer) -> str:
    own = developer.modules.exclude(name=PRACTICE_MODULE)
    for module in own:
        if unlocked(("deployable", module.name), partial(_is_deployable, module)):
            return module.name
    return PRACTICE_MODULE


def lend_if_needed(developer: Developer) -> Module | None:
    if module_for(developer) != PRACTICE_MODULE:
        return None
    return give_practice_module(the_system(), developer)


def take_back_if_spare(developer: Developer) -> None:
    """So that a bare 部署一下 means the person's real module again."""
    transaction.on_commit(lambda: _take_back_if_spare(developer), robust=True)  # it reads git


def _take_back_if_spare(developer: Developer) -> None:
    if developer.current_round == Round.DEPLOY:
        return  # the prompt has just named it
    lent = developer.modules.filter(name=PRACTICE_MODULE).first()
    if lent and (developer.is_manager or module_for(developer) != PRACTICE_MODULE):
        with exclusive():
            lent.owners.remove(developer)
            record(the_system(), "take_practice_module", f"收回了{developer}的练习模块", row=lent)


def _is_deployable(module: Module) -> bool:
    """As far as can be told without the network."""
    backend = backend_named(backend_name_for(module))
    try:
        tip = backend.known_tip(module.name)
        is_remote = settings.DEPLOY_BACKEND != "builtin"
        return is_remote or git.has_folder(settings.SITE_REPOSITORY, tip.sha, module.name)
    except Refusal:
        return False
