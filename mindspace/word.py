"""What a Word file says, for its preview."""

import io
import logging
from zipfile import ZipFile

from integrations.child import in_child
from mindspace import filetypes, storage
from mindspace.limits import LARGEST_TEXT, MIB
from mindspace.models import Version

LARGEST_UNPACKED = 50 * MIB
MOST_COLUMNS = 63  # Word's own limit
# python-docx reads no text inside these: tracked insertions and moves, content controls and fields.
WRAPPERS = ("ins", "moveTo", "sdt", "sdtContent", "smartTag", "fldSimple")

logger = logging.getLogger(__name__)

Block = dict[str, str | list[list[str]]]


def blocks_of(version: Version) -> list[Block]:
    """Its headings, paragraphs and tables. None of a file that is too large, or no Word file."""
    if version.mime_type != filetypes.DOCX or version.size > LARGEST_UNPACKED:
        return []
    content = storage.get(version.key)
    try:
        return in_child(read, content, what="预览 Word 文件", seconds=10)
    except Exception as error:  # the ZIP, XML and Word readers each have errors of their own
        logger.info("%s has no preview: %r", version.pk, error)
        return []


def _is_small(archive: ZipFile) -> bool:
    parts = archive.infolist()
    markup = sum(part.file_size for part in parts if "/media/" not in part.filename)
    return markup <= LARGEST_TEXT and sum(part.file_size for part in parts) <= LARGEST_UNPACKED


def read(content: bytes) -> list[Block]:
    import docx
    from docx.table import Table

    if not _is_small(ZipFile(io.BytesIO(content))):
        return []
    document = docx.Document(io.BytesIO(content))
    for wrapper in document.element.xpath("|".join(f"//w:{name}" for name in WRAPPERS)):
        for child in list(wrapper):
            wrapper.addprevious(child)
    headings = {s.style_id for s in document.styles if s.name.startswith(("Heading", "Title"))}
    blocks: list[Block] = []
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            blocks.append(
                {"rows": [[cell.text for cell in row.cells[:MOST_COLUMNS]] for row in block.rows]}
            )
        elif block.text.strip():  # `block.style` would search the styles for each paragraph
            blocks.append({"heading" if block._p.style in headings else "text": block.text})
    return blocks
