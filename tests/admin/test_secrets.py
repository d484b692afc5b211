"""Sessions, tokens and links end for good, and each is made once."""

import re

import pytest

from accounts.models import Link, Token
from approvals.models import ProtectedPath
from records.models import Agent
from tests.support.files import Space


@pytest.mark.parametrize("buttons", [("deactivate", "reactivate"), ("reset_password",)])
def test_sessions_tokens_and_grants_do_not_come_back(press, visit, api, site, buttons):
    browser, script = visit("肥猫", level=2, environment="production"), api("肥猫")
    bystander = visit("花尔")
    with Space(site, script.headers["Authorization"]) as files:
        grant = files.grant(files.ensure())["accessToken"]

    for button in buttons:
        press("肥猫", button)

    assert not browser.is_signed_in and bystander.is_signed_in
    assert script.get("/api/tools").status_code == 401
    with Space(site, f"Bearer {grant}") as agent:
        assert agent.get("/assets").status_code == 401


def test_reloading_makes_no_second_token(manager):
    form = manager.form_at("/account") | {"label": "脚本"}
    manager.submit("/account/tokens", **form)
    assert "已经提交过了" in manager.submit("/account/tokens", **form).text
    assert Token.objects.count() == 1

    manager.submit("/account/tokens", **manager.form_at("/account") | {"label": "脚本"})
    assert Token.objects.count() == 2


def test_reloading_leaves_the_copied_link_alive(manager, team, visit):
    page = f"/admin/accounts/developer/{team('肥猫').pk}/do/reset_password/"
    form = manager.form_at(page)
    link = re.search(r"/link/[\w-]+", manager.submit(page, **form).text)[0]

    assert "已经提交过了" in manager.submit(page, **form).text
    assert visit().get(link).status_code == 200 and Link.objects.count() == 1


@pytest.mark.parametrize(
    ("model", "field", "others"),
    [
        (Agent, "duty", {"number": "AG-XS-01", "name": "巡山"}),
        (ProtectedPath, "reason", {"pattern": "keys/*"}),
    ],
)
def test_a_secret_typed_into_a_form_is_masked_and_the_manager_told(manager, model, field, others):
    address = f"/admin/{model._meta.app_label}/{model._meta.model_name}/add/"
    page = manager.submit(address, **others, **{field: "值班用，密码是 hunter2-2027"})
    assert "已经遮住了" in page.text and "hunter2" not in page.text
    assert getattr(model.objects.latest("pk"), field) == "值班用，密码是 ••••••"
