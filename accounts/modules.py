"""Changes to a module."""

from collections.abc import Iterable

from accounts.errors import Conflict, Invalid
from accounts.models import Developer, Module
from accounts.names import name_key, quoted
from audit.folding import narrow
from audit.origin import Origin
from audit.trail import Image, image, record
from audit.transactions import exclusive


def require_free_names(module: Module, names: Iterable[str]) -> None:
    """A word that could mean two modules would make 铸渊 ask every time."""
    others = Module.objects.exclude(pk=module.pk)
    taken = {name_key(name): other for other in others for name in (other.name, *other.aliases)}
    for name in names:
        if not name_key(name):
            raise Invalid(f"{quoted(name)}里要有文字或数字。")
        if other := taken.get(name_key(name)):
            raise Conflict(f"{quoted(name)}已经指模块 {other} 了。")


def output_folder(typed: str) -> str:
    """The folder within a module that holds its site, however it was spelled; "" is the module."""
    parts = narrow(typed).strip().replace("\\", "/").split("/")
    parts = [part for part in parts if part not in ("", ".")]
    if ".." in parts or not all(part.isprintable() for part in parts):
        raise Invalid(f"输出文件夹不能是{quoted(typed)}，它要在模块的文件夹里面，比如 dist。")
    return "/".join(parts)


@exclusive()
def save_module(by: Origin, module: Module, owners: Iterable[Developer]) -> None:
    require_free_names(module, [module.name, *module.aliases])
    before = _image(Module.objects.get(pk=module.pk)) if module.pk else None
    module.save()
    module.owners.set(owners)
    after = _image(module)
    if after != before:
        summary = (
            f"{'修改' if before else '添加'}了模块 {module}：{module.channel}，"
            f"负责人{'、'.join(each.name for each in module.owners.all()) or '暂缺'}"
        )
        record(by, "save_module", summary, row=module, before=before, after=after)


@exclusive()
def remove_module(by: Origin, module: Module) -> None:
    """Only one that no ticket or release speaks of can go; the database sees to that."""
    record(by, "remove_module", f"删除了模块 {module}", row=module, before=_image(module))
    module.delete()


def _image(module: Module) -> Image:
    owners = list(module.owners.values_list("number", flat=True))
    return image(module, ["name", "aliases", "channel", "output"]) | {"owners": owners}
