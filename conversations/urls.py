from django.urls import path

from conversations import views
from conversations.messengers import views as messengers

urlpatterns = [
    path("account/notices/<int:address_id>", views.address_state, name="notice-address"),
    path("account/notices/set", views.set_address, name="set-notice-address"),
    path("account/notices/<int:address_id>/try", views.try_address, name="try-notice-address"),
    path(
        "account/notices/<int:address_id>/remove",
        views.remove_address,
        name="remove-notice-address",
    ),
    path("account/messengers", messengers.await_binding, name="await-binding"),
    path("account/messengers/code", messengers.issue_code, name="issue-binding-code"),
    path("account/messengers/<int:binding_id>/unbind", messengers.unbind, name="unbind-messenger"),
    path(
        "account/groups/<int:group_id>/disconnect",
        messengers.disconnect_group,
        name="disconnect-group",
    ),
]
