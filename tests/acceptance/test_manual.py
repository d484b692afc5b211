"""The manual agrees with the code."""

import re
from io import StringIO
from pathlib import Path

from django.core.management import call_command
from django.utils.text import slugify

from guanghu.settings.environment import Variables
from intents.registry import OPERATIONS
from tests.understanding.reading import orders

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_the_operations_page_is_what_the_registry_prints():
    printed = StringIO()
    call_command("operations", stdout=printed)
    assert (ROOT / "docs/operations.md").read_text() == printed.getvalue()


def test_the_settings_page_names_every_setting_and_the_manual_no_other():
    known = {name.upper() for each in Variables.__subclasses__() for name in each.model_fields}
    listed = re.findall(r"`(?:GUANGHU_)?([A-Z_]+)`", (ROOT / "docs/settings.md").read_text())
    assert known - set(listed) == set()
    named = {
        name for page in PAGES for name in re.findall(r"GUANGHU_(\w*[A-Z])\b", page.read_text())
    }
    assert named - known == set()


def test_every_sentence_that_help_or_the_guide_offers_is_acted_on():
    guide = (ROOT / "docs/guide.md").read_text()
    tables = "".join(re.findall(r"可以这样说 \|\n\|---\|---\|\n((?:\|.+\n)+)", guide))
    cells = [row.split("|")[2].strip() for row in tables.splitlines()]
    offered = [
        re.sub(r".*说「(.+)」|（.+）", r"\1", each) for cell in cells for each in cell.split(" · ")
    ]
    assert len(offered) > 30
    offered += [example for each in OPERATIONS.values() for example in each.examples]
    assert [each for each in offered if not orders(each)] == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {slugify(heading, allow_unicode=True) for heading in headings}
