from django.urls import path

from records import views
from records.tickets import views as tickets

urlpatterns = [
    path("tickets", tickets.ticket_list, name="tickets"),
    path("tickets/board", tickets.board, name="board"),
    path("tickets/<int:number>", tickets.ticket, name="ticket"),
    path("tickets/problems", tickets.problem_list, name="problems"),
    path("logs", views.syslogs, name="syslogs"),
    path("logs/maintenance", views.maintenance, name="maintenance"),
    path("logs/receipts", views.receipts, name="receipts"),
    path("logs/broadcasts", views.broadcasts, name="broadcasts"),
]
