"""Saving a module with its owners, and what follows for them."""

from collections.abc import Iterable

from accounts import modules
from accounts.models import Developer, Module
from audit.origin import Origin
from audit.transactions import exclusive
from conversations.notices import tell
from onboarding import practice


@exclusive()
def save_with_owners(by: Origin, module: Module, owners: Iterable[Developer]) -> None:
    before = set(module.owners.all()) if module.pk else set()
    modules.save_module(by, module, owners)
    after = set(module.owners.all())
    for owner in after:
        practice.take_back_if_spare(owner)
    for person in before ^ after:
        if person.number != by.number and person.last_login:
            change = "交给你负责了" if person in after else "交给别人了，你不再负责它"
            tell(person, f"{by.name}把模块 {module} {change}。")
