from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.timezone import localtime

from accounts import links, people
from accounts.actor import Actor, signed_in
from accounts.admin import AccountAdmin, manager_doing, posted
from accounts.models import Developer, Link
from approvals.backends import PRACTICE_MODULE
from audit.models import Entry
from conversations.models import Message
from conversations.notices import tell
from onboarding import levels, tour
from onboarding.admin.forms import DeveloperForm, InvitationForm, LevelForm, with_changes
from onboarding.admin.modules import save_as_manager
from onboarding.readiness import readiness_of
from records import progress

HOW_TO_PASS_ON = "请把这个链接发给{name}，用它设置密码。它七天内有效，只能用一次，也只显示这一次。"


@admin.register(Developer)
class DeveloperAdmin(AccountAdmin):
    list_display = ["who", "rank", "environment", "standing", "last_active", "next_step"]
    list_filter = ["level", "environment", "is_active"]
    search_fields = ["name", "number"]
    readonly_fields = ["rank", "environment", "standing", "last_active", "joined_at", "history"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Developer]:
        acts = Entry.objects.filter(actor=OuterRef("number")).order_by("-id")
        sayings = Message.objects.filter(speaker=OuterRef("pk")).order_by("-at")
        members: QuerySet[Developer] = super().get_queryset(request).filter(is_agent=False)
        return members.annotate(
            acted_at=Subquery(acts.values("at")[:1]), spoke_at=Subquery(sayings.values("at")[:1])
        )

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        for learner, readiness in readiness_of(changelist.result_list).items():
            learner.readiness = readiness  # type: ignore[attr-defined]
        return changelist

    # Columns

    @admin.display(description="成员", ordering="number")
    def who(self, developer: Developer) -> str:
        return str(developer)

    @admin.display(description="等级", ordering="level")
    def rank(self, developer: Developer) -> str:
        return levels.level_name(developer.level)

    @admin.display(description="进度")
    def standing(self, developer: Any) -> str:
        if not developer.is_active:
            return _badge("bad", "已停用")
        if not (developer.acted_at or developer.spoke_at):
            return _badge("warn", "还没登录过")
        if developer.is_newcomer:
            return f"入门{tour.heading(developer.current_round)}"
        readiness = getattr(developer, "readiness", None)
        readiness = readiness or readiness_of([developer]).get(developer)
        if readiness and readiness.is_ready:
            return format_html("{} {}", _badge("good", "可以升级"), readiness)
        return str(readiness or self.get_empty_value_display())

    @admin.display(description="最近活动")
    def last_active(self, developer: Any) -> str:
        latest = max(filter(None, [developer.acted_at, developer.spoke_at]), default=None)
        return f"{localtime(latest):%Y-%m-%d %H:%M}" if latest else self.get_empty_value_display()

    @admin.display(description="操作")
    def next_step(self, developer: Developer) -> str:
        url = reverse("admin:accounts_developer_button", args=[developer.pk, "change_level"])
        return format_html('<a href="{}">调整等级</a>', url)

    @admin.display(description="做过什么")
    def history(self, developer: Developer) -> str:
        url = reverse("admin:audit_entry_changelist", query={"actor": developer.number})
        return format_html('<a href="{}">查看{}的操作记录</a>', url, developer.name)

    # The form: an invitation for a new person, and the details of an old one

    def get_fields(self, request: HttpRequest, obj: Developer | None = None) -> Any:
        if obj is None:
            return ["name", "number", "modules"]
        return ["name", "status", "modules", *self.readonly_fields]

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **options: Any) -> Any:
        options["form"] = DeveloperForm if obj else InvitationForm
        return super().get_form(request, obj, *args, **options)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"number": people.next_number()}

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        return super().add_view(request, form_url, {"title": "邀请成员"})

    def save_model(self, request: HttpRequest, obj: Developer, form: Any, change: bool) -> None:
        said = form.cleaned_data
        if not change:
            by = manager_doing(request, "add_developer", number=obj.number, name=obj.name)
            obj.pk = people.add_developer(by, obj.number, obj.name).pk
        obj.refresh_from_db()
        if change and "name" in form.changed_data:
            by = manager_doing(request, "rename_developer", dev_id=obj.number)
            people.change(by, obj, by.operation, f"把{obj}改名为{said['name']}", name=said["name"])
        if change and "status" in form.changed_data:
            by = manager_doing(
                request, "update_dev_status", dev_id=obj.number, status=said["status"]
            )
            progress.set_status(by, obj, said["status"])
        if "modules" in form.changed_data:
            owned = set(obj.modules.exclude(name=PRACTICE_MODULE))
            for module in with_changes(form, "modules", owned) ^ owned:
                save_as_manager(request, module, set(module.owners.all()) ^ {obj})

    def response_add(
        self, request: HttpRequest, obj: Developer, post_url_continue: str | None = None
    ) -> HttpResponse:
        by = manager_doing(request, "issue_link", dev_id=obj.number)
        return self._pass_on(request, obj, links.issue_link(by, Link.Purpose.INVITE, obj))

    # Buttons

    def buttons(self, request: HttpRequest, row: Developer) -> dict[str, str]:
        buttons = {"change_level": "调整等级"}
        if not row.is_active:
            return buttons | {"reactivate": "恢复"}
        if row != signed_in(request):  # one's own is changed under 我的账号
            invite = "生成邀请链接" if _is_uninvited(row) else "重新邀请"
            buttons["reset_password"] = "重置密码" if row.last_login else invite
        if row.tokens.exists():
            buttons["revoke_tokens"] = "吊销令牌"
        return buttons | {"deactivate": "停用"}

    def change_level(self, request: HttpRequest, developer: Developer) -> HttpResponse:
        form = LevelForm(developer, posted(request))
        if not form.is_valid():
            readiness = readiness_of([developer]).get(developer)
            text = f"现在是 {self.rank(developer)}。{f'{readiness}。' if readiness else ''}"
            return self.ask(request, developer, "调整等级", f"{text}铸渊会通知本人。", form)
        level = form.cleaned_data["level"]
        by = manager_doing(request, "set_permission_level", dev_id=developer.number, level=level)
        levels.set_level(by, developer, level)
        return self._done_with(request, developer, by)

    def reset_password(self, request: HttpRequest, developer: Developer) -> HttpResponse:
        if request.method != "POST":
            text = "原来的密码、令牌和链接都会作废，已登录的页面会退出。你会得到一个新的链接。"
            if _is_uninvited(developer):
                text = f"你会得到一个链接，{developer.name}用它设置密码。"
            title = self.buttons(request, developer)["reset_password"]
            return self.ask(request, developer, title, text)
        by = manager_doing(request, "reset_password", dev_id=developer.number)
        if developer.last_login:  # whoever holds the link can sign in as them
            tell(developer, f"{by.name}重置了你的密码。")
        return self._pass_on(request, developer, people.reset_password(by, developer))

    def revoke_tokens(self, request: HttpRequest, developer: Developer) -> HttpResponse:
        return self.revoke_tokens_of(request, developer, developer)

    def deactivate(self, request: HttpRequest, developer: Developer) -> HttpResponse:
        text = (
            "停用后不能再登录，已登录的页面会退出，令牌全部吊销。留下的记录都还在，以后可以恢复。"
        )
        return self._set_active(request, developer, False, "停用", text)

    def reactivate(self, request: HttpRequest, developer: Developer) -> HttpResponse:
        text = f"恢复后可以用原来的密码登录，仍然是 {self.rank(developer)}。"
        return self._set_active(request, developer, True, "恢复", text)

    def _set_active(
        self, request: HttpRequest, developer: Developer, active: bool, title: str, text: str
    ) -> HttpResponse:
        if request.method != "POST":
            return self.ask(request, developer, title, text)
        by = manager_doing(request, "set_active", dev_id=developer.number, active=active)
        people.set_active(by, developer, active)
        return self._done_with(request, developer, by)

    def _done_with(self, request: HttpRequest, developer: Developer, by: Actor) -> HttpResponse:
        stepped_down = developer == by.developer and not developer.is_manager
        return redirect("home") if stepped_down else self.done(request, by)

    def _pass_on(self, request: HttpRequest, developer: Developer, link: str) -> HttpResponse:
        text = HOW_TO_PASS_ON.format(name=developer.name)
        return self.show_once(request, developer, "一次性链接", text, link)


def _is_uninvited(developer: Developer) -> bool:
    return not (developer.has_usable_password() or developer.last_login or developer.links.exists())


def _badge(tone: str, text: str) -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)
