from django.urls import path

from records import views

urlpatterns = [
    path("tickets", views.ticket_list, name="tickets"),
    path("tickets/<int:number>", views.ticket, name="ticket"),
    path("problems", views.problem_list, name="problems"),
    path("logs", views.syslogs, name="syslogs"),
    path("logs/maintenance", views.maintenance, name="maintenance"),
    path("logs/receipts", views.receipts, name="receipts"),
    path("logs/broadcasts", views.broadcasts, name="broadcasts"),
]
