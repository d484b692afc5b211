from accounts.models import Developer, Module
from audit.compiled import compiled
from understanding.types import Directory

_members = compiled(lambda: Developer.objects.values_list("number", "name", "is_agent"))
_modules = compiled(lambda: Module.objects.values_list("name", "aliases"))


def load_directory() -> Directory:
    """The installation's people, agents and modules, for understanding."""
    members = _members()
    return Directory(
        people=tuple((number, name) for number, name, is_agent in members if not is_agent),
        agents=tuple((number, name) for number, name, is_agent in members if is_agent),
        modules=tuple((name, tuple(aliases)) for name, aliases in _modules()),
    )
