"""Agents, and the records to read: sandbox and deleted rows too. Records change by talking."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from accounts.admin import AccountAdmin, NewAccountForm, manager_doing, posted
from accounts.forms import TokenForm
from accounts.tokens import issue_token
from audit.admin import IndexedAdmin
from audit.trail import record
from records import agents
from records.models import Agent, Broadcast, MaintenanceEntry, Receipt, Record, Syslog, Ticket
from records.notion import admin as notion_admin  # noqa: F401 (importing it registers its pages)


class RecordAdmin(IndexedAdmin):
    """`particulars` are the columns, and the filters, that a kind has of its own."""

    particulars: list[str] = []
    list_display_links = ["gist"]
    list_select_related = ["author"]
    view_on_site = False

    def get_list_display(self, request: HttpRequest) -> Any:
        return ["id", "gist", *self.particulars, "by", "created_at"]

    def get_list_filter(self, request: HttpRequest) -> Any:
        return ["sandbox", "deleted", *self.particulars, "author"]

    @admin.display(description="提交人")
    def by(self, row: Record) -> str:
        return row.author_name

    @admin.display(description="内容")
    def gist(self, row: Any) -> str:
        text = row.tagged(Truncator((getattr(row, "title", "") or row.content)[:200]).chars(60))
        return f"（已删除）{text}" if row.deleted else str(text)


@admin.register(Ticket)
class TicketAdmin(RecordAdmin):
    particulars = ["status", "priority", "module"]
    list_select_related = ["author", "module"]


@admin.register(Syslog, MaintenanceEntry)
class LogAdmin(RecordAdmin):
    particulars = ["type"]


@admin.register(Receipt)
class ReceiptAdmin(RecordAdmin):
    particulars = ["instruction_id"]


@admin.register(Broadcast)
class BroadcastAdmin(RecordAdmin):
    particulars = ["target"]
    exclude = ["recipients"]


class AgentForm(forms.ModelForm):  # type: ignore[type-arg]
    # With what it was when the page was shown, so that an old page undoes nobody's change.
    status = forms.ChoiceField(
        label="状态",
        choices=Agent.Status.choices,
        show_hidden_initial=True,
        help_text="停用期间，它的令牌都不能用",
    )


@admin.register(Agent)
class AgentAdmin(AccountAdmin):
    list_display = ["account", "status", "duty"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Agent]:
        return super().get_queryset(request).select_related("account")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"number": "AG-"}

    def get_fields(self, request: HttpRequest, obj: Agent | None = None) -> Any:
        return ["status", "duty"] if obj else ["number", "name", "duty"]

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **options: Any) -> Any:
        options["form"] = AgentForm if obj else NewAccountForm
        return super().get_form(request, obj, *args, **options)

    def save_model(self, request: HttpRequest, obj: Agent, form: Any, change: bool) -> None:
        said = form.cleaned_data
        if not change:
            by = manager_doing(request, "add_agent", **said)
            added = agents.add_agent(by, said["number"], said["name"], said["duty"])
            obj.pk, obj.account = added.pk, added.account
            return
        obj.refresh_from_db()
        number = obj.account.number
        if "status" in form.changed_data:
            by = manager_doing(request, "update_agent", agent_id=number, status=said["status"])
            agents.set_agent_status(by, obj, said["status"])
        if "duty" in form.changed_data:
            by = manager_doing(request, "set_agent_duty", agent_id=number)
            before, obj.duty = {"duty": obj.duty}, said["duty"]
            obj.save(update_fields=["duty"])
            summary = f"把{obj}的职责改为「{obj.duty}」"
            record(by, by.operation, summary, row=obj, before=before, after={"duty": obj.duty})

    def buttons(self, request: HttpRequest, row: Agent) -> dict[str, str]:
        buttons = {"new_token": "创建令牌"} if row.account.is_active else {}
        return buttons | ({"revoke_tokens": "吊销令牌"} if row.account.tokens.exists() else {})

    def new_token(self, request: HttpRequest, agent: Agent) -> HttpResponse:
        form = TokenForm(posted(request))
        if not form.is_valid():
            return self.ask(request, agent, "创建令牌", "Agent 用它来调用接口。", form)
        by = manager_doing(request, "issue_token", dev_id=agent.account.number)
        secret = issue_token(by, agent.account, form.cleaned_data["label"])
        return self.show_once(request, agent, "新的令牌", "请现在复制，它只显示这一次。", secret)

    def revoke_tokens(self, request: HttpRequest, agent: Agent) -> HttpResponse:
        return self.revoke_tokens_of(request, agent, agent.account)
