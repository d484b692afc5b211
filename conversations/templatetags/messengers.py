from django import template

from conversations.messengers.views import TEMPLATE, section_for

register = template.Library()
register.inclusion_tag(TEMPLATE, name="messengers_of")(section_for)
