"""A report, described once and drawn as a web page, a Word file, a PDF or one long image."""

from importlib import import_module
from typing import Literal

from integrations.child import in_child
from mindspace.documents.content import Chart, Document, Figure, Section

__all__ = ["SUFFIXES", "Chart", "Document", "Figure", "Format", "Section", "render"]

Format = Literal["html", "docx", "pdf", "image"]

SUFFIXES: dict[Format, str] = {"html": ".html", "docx": ".docx", "pdf": ".pdf", "image": ".png"}


def render(document: Document, format: Format) -> bytes:
    return in_child(_draw, document, format, what="生成文档", mib=400)  # the longest image


def _draw(document: Document, format: Format) -> bytes:
    # Each format has a module of its own name, loaded late because its libraries are slow to.
    content: bytes = import_module(f"{__name__}.{format}").render(document)
    return content
