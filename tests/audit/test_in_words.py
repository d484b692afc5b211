from audit.models import Entry


def test_an_entry_shows_names_and_words(manager, visit, team):
    browser = visit("冰朔")
    ticket = manager.data("create_ticket", title="白屏")["id"]
    manager.data("update_ticket", ticket=ticket, assignee="肥猫")
    entry = Entry.objects.filter(operation="update_ticket").first()
    assert "负责人 — 肥猫" in browser.read(f"/audit/{entry.id}")

    browser.submit(f"/admin/accounts/developer/{team('花尔').pk}/do/deactivate/")
    entry = Entry.objects.get(operation="set_active")
    assert "可以登录 是 否" in browser.read(f"/audit/{entry.id}")
