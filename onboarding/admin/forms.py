import re
from collections.abc import Iterable
from typing import Any, TypeVar

from django import forms
from django.db.models import Model, Q

from accounts.admin import NewAccountForm, as_form_error
from accounts.models import Developer, Level, Module
from accounts.modules import output_folder, require_free_names
from accounts.names import name_key
from approvals.backends import PRACTICE_MODULE
from approvals.models.releases import ON_PRODUCTION
from audit.folding import narrow
from onboarding import levels, readiness

M = TypeVar("M", bound=Model)


def _modules_field() -> forms.Field:
    return forms.ModelMultipleChoiceField(
        Module.objects.exclude(name=PRACTICE_MODULE),
        label="负责的模块",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="没有模块也没关系，入门时铸渊会给一个练习模块",
    )


def with_changes(form: forms.BaseForm, name: str, present: Iterable[M]) -> set[M]:
    """The present choices, plus what the page ticked and less what it unticked."""
    shown = (
        form.fields[name]
        .hidden_widget()
        .value_from_datadict(form.data, form.files, form[name].html_initial_name)
    )
    chosen = set(form.cleaned_data[name])
    if not any(key.startswith("initial-") for key in form.data):  # it does not say what it showed
        return chosen
    ticked = {each for each in chosen if str(each.pk) not in shown}
    return ticked | {each for each in present if each in chosen or str(each.pk) not in shown}


class InvitationForm(NewAccountForm):
    modules = _modules_field()


class DeveloperForm(forms.ModelForm):  # type: ignore[type-arg]
    modules = _modules_field()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["modules"] = list(self.instance.modules.exclude(name=PRACTICE_MODULE))
        for field in self.fields.values():  # so that an old page undoes nobody's change
            field.show_hidden_initial = True


class LevelForm(forms.Form):
    level = forms.TypedChoiceField(label="调整为", coerce=int, widget=forms.RadioSelect)

    def __init__(self, developer: Developer, data: Any) -> None:
        super().__init__(data)
        self.fields["level"].choices = [  # type: ignore[attr-defined]
            (level.value, f"{levels.level_name(level)}：{levels.MAY[level]}")
            for level in Level
            if level != developer.level
        ]


class FolderField(forms.SlugField):
    default_error_messages = {"invalid": "只能用英文字母、数字、- 和 _。中文叫法请写在别名里。"}

    def to_python(self, value: Any) -> str | None:
        return super().to_python(narrow(value or "").strip().strip("/"))


class AliasesField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "、".join(value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> list[str]:
        aliases = (each.strip() for each in re.split(r"[、,，;；\n]", super().clean(value)))
        return list({name_key(each): each for each in aliases if each}.values())


class ModuleForm(forms.ModelForm):  # type: ignore[type-arg]
    name = FolderField(label="名称", max_length=64, help_text="也是它在站点仓库里的文件夹名")
    aliases = AliasesField(
        label="别名",
        required=False,
        max_length=400,
        help_text="大家平时怎么叫它，比如：状态看板、看板",
    )
    owners = forms.ModelMultipleChoiceField(
        Developer.objects.none(),
        label="负责人",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        eligible = Q(is_active=True) | Q(pk__in=[o.pk for o in self.initial.get("owners", [])])
        self.fields["owners"].queryset = Developer.objects.filter(eligible, is_agent=False)  # type: ignore[attr-defined]
        self.fields["channel"].help_text = "决定上线时请谁授权"
        self.fields[
            "output"
        ].help_text = "打包好的网站在模块的哪个文件夹里，比如 dist。不打包就留空"
        for field in self.fields.values():  # so that an old page undoes nobody's change
            field.show_hidden_initial = True

    def clean(self) -> dict[str, Any] | None:
        """Only what this page changed is laid over the module as it is now."""
        said, now = self.cleaned_data, self.instance
        if now.pk and not self.errors:
            said |= {
                name: getattr(now, name) for name in said.keys() - {"owners", *self.changed_data}
            }
            said["owners"] = with_changes(self, "owners", now.owners.all())
        return said

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        is_renamed = self.instance.pk and name != self.instance.name
        if is_renamed and self.instance.releases.filter(state__in=ON_PRODUCTION).exists():
            raise forms.ValidationError(
                "它已经上线过，站点的地址里有这个名字，不能改。可以加别名。"
            )
        self._require_free([name])
        return name

    def clean_output(self) -> str:
        with as_form_error():
            return output_folder(self.cleaned_data["output"])

    def clean_aliases(self) -> list[str]:
        aliases: list[str] = self.cleaned_data["aliases"]
        self._require_free(aliases)
        return aliases

    def _require_free(self, names: list[str]) -> None:
        if name_key(PRACTICE_MODULE) in map(name_key, names):
            raise forms.ValidationError(f"{PRACTICE_MODULE} 是练习模块的名字，请换一个。")
        with as_form_error():
            require_free_names(self.instance, names)


class MisoperationForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_entry(self) -> Any:
        with as_form_error():
            readiness.require_markable(self.cleaned_data["entry"])
        return self.cleaned_data["entry"]
