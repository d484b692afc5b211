"""Pruning, and sites that an earlier release stored in the database."""

from approvals import doctor
from approvals.models import Blob, Version
from approvals.tasks import tend_sites
from mindspace import storage
from tests.approvals.cast import MODULE, page
from tests.approvals.test_tianyan import GITHUB_TOKEN
from tests.support.state import ahead

A_MONTH = 30 * 24 * 60


def test_pruning_keeps_what_is_shown_and_every_version_that_a_rollback_can_reach(crew):
    first = crew.publish({"index.html": page("一"), "logo.svg": "<svg/>"})
    bad = crew.publish("坏的")
    crew.roll_back()
    second, third = crew.publish("二"), crew.publish("三")
    tried, shown = crew.preview("试试"), crew.preview("再试试")
    packs = set(Blob.objects.values_list("pack", flat=True))

    tend_sites()
    assert Version.objects.count() == 6  # their links have not expired
    with ahead(minutes=A_MONTH):
        tend_sites()

    kept = {each.commit for each in (first, second, third, shown)}
    assert {version.commit for version in Version.objects.all()} == kept
    assert sum(storage.stat(key) is None for key in packs) == 2
    for gone in (bad, tried):
        assert "清理" in crew.browser_of("肥猫").get(f"/sites/release/{gone.pk}/").text
    crew.roll_back()
    crew.roll_back()
    assert crew.shows("一") and crew.site(address="logo.svg").text == "<svg/>"


def test_the_doctor_names_a_site_whose_files_the_store_has_lost(crew):
    crew.publish("一")
    assert "fault" not in [finding.state for finding in doctor.releases()]

    storage.delete(Blob.objects.first().pack)

    (lost,) = [finding for finding in doctor.releases() if finding.state == "fault"]
    assert MODULE in lost.sentence


def test_sites_in_the_database_are_served_before_and_after_they_move_to_the_store(crew):
    crew.publish({"index.html": page("一"), "gbk.html": '<meta charset="gbk">天眼'.encode("gbk")})
    crew.preview({"config.js": f'"{GITHUB_TOKEN}"'})
    for blob in Blob.objects.all():
        content = storage.get(blob.pack)[blob.offset :][: blob.size]
        Blob(blob.pk, content=content, size=blob.size).save()
    Version.objects.update(is_surveyed=False, withheld=[])
    assert crew.shows("一")

    tend_sites()

    assert crew.shows("一") and not any(bytes(blob.content) for blob in Blob.objects.all())
    assert crew.site(address="gbk.html").headers["Content-Type"] == "text/html"
    assert crew.site("preview", "config.js").status_code == 403


def test_the_first_releases_rows_migrate_whole(old_database):
    state = old_database().migrate(
        [("conversations", "0001_initial"), ("approvals", "0002_protected_by_default")]
    )

    def rows(model):
        return state.apps.get_model(model if "." in model else f"approvals.{model}").objects.using(
            "old"
        )

    module = rows("accounts.Module").create(name=MODULE)
    requester = rows("accounts.Developer").create(number="DEV-005", name="小草莓")
    for _ in range(2):
        release = rows("Release").create(module=module, requester=requester, state="published")
        rows("Deploy").create(
            release=release, module=module, target="production", status="succeeded"
        )
    talk = rows("conversations.Conversation").create(owner=requester)
    for number in (1, 2):
        card = {"kind": "release", "state": "已上线", "tone": "good"}
        about = f"release:{release.pk - 2 + number}"
        rows("conversations.Message").create(
            conversation=talk, number=number, revision=number, subject=about, card=card
        )
    rows("Blob").create(id="a" * 40, content="天眼".encode())
    rows("Version").create(module=MODULE, commit="b" * 40, uses_storage=True)

    state = old_database().migrate([("approvals", "0005_cards_of_replaced_releases")])

    assert list(rows("Release").values_list("replaced_by", flat=True)) == [None, release.pk]
    assert (rows("Blob").get().size, rows("Version").get().is_whole) == (6, True)
    cards = rows("conversations.Message").order_by("number").values_list("card", flat=True)
    assert [card["state"] for card in cards] == ["上线过，已换下", "已上线"]
