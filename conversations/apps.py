from django.apps import AppConfig


class ConversationsConfig(AppConfig):
    name = "conversations"
    verbose_name = "对话"

    def ready(self) -> None:
        from conversations.messengers import bindings, sending  # noqa: F401 (their receivers)
