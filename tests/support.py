"""What tests share besides fixtures."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def require(program):
    """The program's path. Without it a test skips, but in CI it fails."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")
    return path


def shopglot(*arguments, **options):
    """Run the command as a user would."""
    command = [sys.executable, "-P", "-m", "shopglot", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def write_table(path, *rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_catalog(path, titles):
    """`titles` by product ID."""
    return write_table(path, ("id", "title"), *titles.items())
