"""Guanghu installed into an environment of its own, as a user installs it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.installation import Installation

ROOT = Path(__file__).parents[2]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def install(package, lock, venv):
    """With the versions in `lock`, the text of a lock file. Gives the `guanghu` command."""
    run(sys.executable, "-m", "venv", "--clear", venv)
    pins = venv / "pins.txt"
    pins.write_text(re.sub(r" \\\n(\s+--hash.*\n)+", "\n", lock))
    run(venv / "bin/pip", "install", "--quiet", "--constraint", pins, package)
    return venv / "bin/guanghu"


class Installed(Installation):
    def __init__(self, program, folder):
        super().__init__(folder)
        self.program = program

    def _launch(self, launcher, *words, **options):
        variables = os.environ | self.environment | {"PYTHONPATH": ""}
        command = [self.program, *words, *self.flags]
        variables.pop("DJANGO_SETTINGS_MODULE", None)
        return launcher(command, env=variables, cwd=self.folder.parent, text=True, **options)
