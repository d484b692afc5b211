from django.urls import path

from intents.doors.chat import finding, marks, orders, views

urlpatterns = [
    path("", views.home, name="home"),
    path("chat/search", finding.find, name="search-chats"),
    path("chat/<uuid:conversation_id>/rename", finding.rename, name="rename-chat"),
    path("chat/new", views.new, name="new-chat"),
    path("chat/marks", marks.marks, name="marks"),
    path("chat/order", orders.order, name="order"),
    path("chat/list/<int:page>", views.older_conversations, name="older-conversations"),
    path("chat/<uuid:conversation_id>", views.chat, name="chat"),
    path(
        "chat/<uuid:conversation_id>/before/<int:before>",
        views.older_messages,
        name="older-messages",
    ),
]
