from typing import Any

from django import template
from django.conf import settings

from mindspace import access, facade, links, sharing
from mindspace.limits import LARGEST_UPLOAD
from mindspace.models import Asset, Category, Tool

register = template.Library()

ICONS = {Category.IMAGES: "image", Category.DOCUMENTS: "file-text", Category.PAGES: "app-window"}

register.simple_tag(links.asset_path)
register.filter("publication_url", links.publication_url)


@register.filter
def as_file(asset: Asset) -> facade.File:
    return facade.File.of(asset)


@register.filter
def as_they_are(files: list[dict[str, Any]]) -> list[facade.File | dict[str, Any]]:
    """A card's files now. Of one that is gone, only the name is left."""
    assets = access.in_full(Asset.objects.all()).in_bulk([file["asset_id"] for file in files])
    return [
        as_file(asset) if (asset := assets.get(file["asset_id"])) else {"name": file["name"]}
        for file in files
    ]


@register.filter
def category_icon(category: Category) -> str:
    return ICONS.get(category, "file")


@register.simple_tag
def largest_upload() -> str:
    return str(LARGEST_UPLOAD)


@register.simple_tag
def agent_tools() -> list[dict[str, Any]]:
    return [
        {"name": name, "label": Tool(name).label, "chosen": name in sharing.UNLESS_CHOSEN}
        for name in settings.AGENT_TOOLS
    ]
