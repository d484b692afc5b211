"""What a Word file says, for its preview."""

import io
import logging
from zipfile import ZipFile

from mindspace import filetypes, storage
from mindspace.limits import LARGEST_TEXT, MIB
from mindspace.models import Version

LARGEST_UNPACKED = 50 * MIB

logger = logging.getLogger(__name__)

Block = dict[str, str | list[list[str]]]


def blocks_of(version: Version) -> list[Block]:
    """Its headings, paragraphs and tables. None of a file that is too large, or no Word file."""
    if version.mime_type != filetypes.DOCX or version.size > LARGEST_UNPACKED:
        return []
    content = io.BytesIO(storage.get(version.key))
    try:
        return _read(content) if _is_small(ZipFile(content)) else []
    except Exception as error:  # the ZIP, XML and Word readers each have errors of their own
        logger.info("%s has no preview: %r", version.pk, error)
        return []


def _is_small(archive: ZipFile) -> bool:
    parts = archive.infolist()
    markup = sum(part.file_size for part in parts if "/media/" not in part.filename)
    return markup <= LARGEST_TEXT and sum(part.file_size for part in parts) <= LARGEST_UNPACKED


def _read(content: io.BytesIO) -> list[Block]:
    import docx
    from docx.table import Table

    document = docx.Document(content)
    headings = {s.style_id for s in document.styles if s.name.startswith(("Heading", "Title"))}
    blocks: list[Block] = []
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            blocks.append({"rows": [[cell.text for cell in row.cells] for row in block.rows]})
        elif block.text.strip():  # `block.style` would search the styles for each paragraph
            blocks.append({"heading" if block._p.style in headings else "text": block.text})
    return blocks
