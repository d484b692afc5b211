from audit.search import Source, register
from conversations.models import Message

register(Source(Message, ("text",)))
