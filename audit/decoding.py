"""Where bytes become text, for every reader of people's files."""

from typing import NamedTuple


class Decoded(NamedTuple):
    text: str
    charset: str
    mark: bytes  # the byte order mark, if there was one

    def saved_alike(self, text: str) -> bytes:
        """Other text in the same form, or in UTF-8 if that form cannot hold every character."""
        return self.mark + text.encode(
            self.charset if self.charset.startswith(("utf", "gb18030")) else "utf-8"
        )


def decode(content: bytes) -> Decoded:
    """A byte order mark decides, then UTF-8, then GB18030, which is what Chinese Windows saves."""
    from bs4 import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=["utf-8", "gb18030"])
    mark = content[: len(content) - len(found.markup)]
    return Decoded(found.unicode_markup or "", found.original_encoding or "utf-8", mark)
