from audit.search import Source, register
from mindspace.models import Passage

PASSAGES = Source(Passage, ("text",), batch=3)
register(PASSAGES)
