from django.urls import path

from routine import views

urlpatterns = [path("account/morning", views.set_morning, name="set-morning")]
