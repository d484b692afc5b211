"""Search as people type it: every word is looked for anywhere in the folded text.

No write waits for the index. A worker brings it up to date, and a search reads for itself the few
rows that the index has not seen yet, so it is never behind.
"""

from audit.search.finding import excerpt, has_all, matching, newest_matching, words_in
from audit.search.sources import Document, Source, register

__all__ = [
    "Document",
    "Source",
    "excerpt",
    "has_all",
    "matching",
    "newest_matching",
    "register",
    "words_in",
]
