"""The text in a file's bytes. Runs in a child process."""

import re

from audit.decoding import decode
from mindspace import filetypes, word

MOST_CHARACTERS = 2_000_000
PASSAGE = 4000
OVERLAP = 200  # the longest keyword, so that none is cut in two


def passages_in(content: bytes, mime_type: str) -> tuple[list[str], bool]:
    """And whether they are the whole of its text, which of a scanned PDF they are not."""
    readers = {filetypes.PDF: _pdf, filetypes.DOCX: _word, filetypes.HTML: _html}
    try:
        whole = readers.get(mime_type, _plain)(content)
    except MemoryError:
        raise
    except Exception:  # the PDF, ZIP, XML and Word readers each have errors of their own
        return [], False
    text = whole[:MOST_CHARACTERS].replace("\0", "").encode(errors="replace").decode().strip()
    starts = range(0, max(len(text) - OVERLAP, bool(text)), PASSAGE - OVERLAP)
    is_whole = len(whole) <= MOST_CHARACTERS and bool(text or mime_type.startswith("text/"))
    return [text[start : start + PASSAGE] for start in starts], is_whole


def _plain(content: bytes) -> str:
    return decode(content).text


def _html(content: bytes) -> str:
    from bs4 import BeautifulSoup

    return BeautifulSoup(_plain(content), "html.parser").get_text()


def _word(content: bytes) -> str:
    return "\n".join(
        part if isinstance(part, str) else "\n".join(map("\t".join, part))
        for block in word.read(content)
        for part in block.values()
    )


def _pdf(content: bytes) -> str:
    import pypdfium2

    pages = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content))
    # A line of Chinese breaks anywhere, in the middle of a word too.
    return re.sub(r"(?<=[一-鿿])\s*\n(?=[一-鿿])", "", "\n".join(pages))
