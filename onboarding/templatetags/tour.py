from django import template

from accounts.models import Round
from onboarding import checklist, tour

register = template.Library()

register.filter("round_heading", tour.heading)
register.simple_tag(checklist.read, name="checklist")


@register.filter
def steps(current: Round) -> list[tuple[str, str]]:
    """Each round's title, and where it stands."""
    done = tour.ORDER.index(current)
    states = ["done"] * done + ["current"] + ["ahead"] * len(tour.ORDER)
    return [(each.label, state) for each, state in zip(tour.ORDER, states, strict=False)]
