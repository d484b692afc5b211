from audit.models import Entry
from audit.search import Source, register

register(Source(Entry, ("summary", "sentence"), tags=("actor", "actor_name", "operation")))
