from pathlib import Path

import pytest
from pathspec import GitIgnoreSpec

IGNORED = Path(__file__).parents[2] / ".dockerignore"


@pytest.mark.parametrize("path", [".env", "deploy/.env", "deploy/.env.production"])
def test_no_settings_are_copied_into_the_image(path):
    anchored = [f"/{line}" for line in IGNORED.read_text().split()]  # as Docker reads them
    assert GitIgnoreSpec.from_lines(anchored).match_file(path)
