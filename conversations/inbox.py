from uuid import NAMESPACE_URL, UUID, uuid5

from accounts.models import Developer
from audit.compiled import compiled
from audit.transactions import exclusive
from conversations.models import Conversation


def inbox_of(developer: Developer) -> Conversation:
    """Where 铸渊 says what answers no sentence."""
    for inbox in _inboxes(developer.pk):
        return inbox
    return developer.conversations.get_or_create(is_inbox=True, defaults={"title": "铸渊的通知"})[0]


_inboxes = compiled(lambda owner: Conversation.objects.filter(owner=owner, is_inbox=True))


def standing_id(developer: Developer, key: str) -> UUID:
    return uuid5(NAMESPACE_URL, f"{developer.number}/{key}")


def standing_conversation(developer: Developer, key: str, title: str) -> Conversation:
    """The one conversation that a person has under `key`, such as a messenger's chat."""
    its_id = standing_id(developer, key)
    if conversation := developer.conversations.filter(pk=its_id).first():
        return conversation
    with exclusive():
        return developer.conversations.get_or_create(pk=its_id, defaults={"title": title})[0]
