"""What the read-only list pages share: a filter form and paging."""

from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from audit.folding import fold
from audit.paging import pages_of

ROWS_PER_PAGE = 25


class FilterForm(forms.Form):
    keyword = forms.CharField(
        label="搜索",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "搜索…"}),
    )


def choice(label: str, choices: Iterable[tuple[str, Any]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", f"全部{label}"), *choices])


def containing(keyword: str, *fields: str) -> Q:
    """For short names that have no index: each word is in one of these fields; ｂｕｇ finds Bug."""
    found = Q()
    for word in keyword.split():
        spellings = [(f"{field}__icontains", s) for field in fields for s in {word, fold(word)}]
        found &= Q(*spellings, _connector=Q.OR)
    return found


def list_page(
    request: HttpRequest,
    template: str,
    form_class: type[FilterForm],
    search: Callable[..., QuerySet[Any]],
    indexed: bool = False,
    **context: Any,
) -> HttpResponse:
    """`search` takes the filters that were filled in, as keywords. `template` extends list.html.

    If the rows are `indexed` and newest first, the keyword is applied here and not passed on.
    """
    form = form_class(request.GET)
    filters = {k: v for k, v in form.cleaned_data.items() if v} if form.is_valid() else {}
    keyword = filters.pop("keyword", "") if indexed else ""
    rows = search(**filters) if form.is_valid() else search().none()
    number = request.GET.get("page")
    pages = pages_of(rows, ROWS_PER_PAGE, number, bool(request.GET.get("keyword")), keyword)
    return render(request, template, context | {"form": form, "page": pages.get_page(number)})
