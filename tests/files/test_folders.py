import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import shopglot, write_catalog

from shopglot.assets import DEMO_CATALOG
from shopglot.core import drafts
from shopglot.core.errors import InputError
from shopglot.core.folders import MANIFEST, check_whole, read_manifest, replacing

# Replaces a folder, and is killed just before its nth operation on the file system.
KILLED_WRITER = """
import itertools, os, signal, sys
from pathlib import Path
from shopglot.core import drafts, folders

folder, last, can_swap = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3] == "True"
if not can_swap:
    drafts._swap = lambda first, second: False
steps = itertools.count()

def kill_at_last(event, arguments):
    if event.startswith(("open", "os.", "fcntl.")) and event != "os.kill" and next(steps) == last:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill_at_last)
with folders.replacing(folder, "index", 1, {}) as draft:
    for name in "ab":
        (draft / name).write_text("newer")
"""


def write(folder, text, kind="index", version=1):
    with replacing(folder, kind, version, {}) as draft:
        for name in "ab":
            (draft / name).write_text(text)


def content(folder):
    check_whole(folder, read_manifest(folder, "index", 1)["files"])
    (text,) = {(folder / name).read_text() for name in "ab"}
    return text


def fail_to_write(folder):
    with pytest.raises(ZeroDivisionError), replacing(folder, "index", 1, {}):
        raise ZeroDivisionError


@pytest.mark.parametrize("can_swap", [True, False])
def test_a_kill_at_any_step_leaves_a_whole_folder(tmp_path, can_swap):
    folder = tmp_path / "out[1]"
    seen = []
    for step in range(200):
        write(folder, "old")
        command = [sys.executable, "-Pc", KILLED_WRITER, folder, str(step), str(can_swap)]
        if (status := subprocess.run(command, timeout=60).returncode) == 0:
            break
        assert status == -signal.SIGKILL
        assert folder.exists() or not can_swap
        fail_to_write(folder)  # the next run tidies up, even if it gets no further
        assert list(tmp_path.iterdir()) == [folder]
        seen.append(content(folder))
    assert content(folder) == "newer"
    assert list(dict.fromkeys(seen)) == ["old", "newer"]


def test_everything_is_on_disk_before_it_is_published(tmp_path, monkeypatch):
    folder = tmp_path / "out"
    published_at = {}
    sync = drafts._sync

    def watched(path: Path):
        published_at[path.name] = folder.exists()
        sync(path)

    monkeypatch.setattr(drafts, "_sync", watched)
    write(folder, "old")
    assert published_at == dict.fromkeys(["a", "b", MANIFEST, "new"], False) | {tmp_path.name: True}


def test_the_draft_of_a_live_writer_is_left_alone(tmp_path):
    with replacing(tmp_path / "out", "index", 1, {}) as draft:
        (draft / "a").write_text("slow")
        write(tmp_path / "out", "quick")
        (draft / "b").write_text("slow")
    assert content(tmp_path / "out") == "slow"


def test_a_disk_that_takes_no_more_leaves_the_earlier_index(tmp_path):
    out = tmp_path / "indexes" / "store"
    shopglot("index", write_catalog(tmp_path / "c.tsv", {"1": "Mug"}), "--out", out, check=True)
    before = {path: path.read_bytes() for path in out.iterdir()}

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    # Under the limit, Python would save cut bytecode.
    uncached = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    failed = shopglot("index", DEMO_CATALOG, "--out", out, preexec_fn=limit, env=uncached)
    assert failed.returncode == 2
    assert failed.stderr.startswith(f"shopglot: cannot write {out}")
    assert {path: path.read_bytes() for path in out.iterdir()} == before
    assert list(out.parent.iterdir()) == [out]


def test_a_link_and_the_permissions_survive(tmp_path):
    write(tmp_path / "real", "old")
    (tmp_path / "real").chmod(0o750)
    (tmp_path / "link").symlink_to("real")
    write(tmp_path / "link", "newer")
    assert content(tmp_path / "real") == "newer"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o750


def test_a_folder_that_is_not_ours_is_never_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path / "model", "old", kind="model")
    for place in (tmp_path, tmp_path / "notes.txt", tmp_path / "model"):
        with pytest.raises(InputError, match="exists and is not a shopglot index"):
            write(place, "newer")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_file_added_during_the_write_is_not_lost(tmp_path):
    out = tmp_path / "out"
    write(out, "old")
    with pytest.raises(InputError, match="also holds notes"), replacing(out, "index", 1, {}):
        (out / "notes").write_text("mine")
    assert (content(out), (out / "notes").read_text()) == ("old", "mine")


NEWER = json.dumps({"format": "shopglot-index", "format_version": 2})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (MANIFEST, NEWER, "format 2, and this release reads up to 1: upgrade"),
        (MANIFEST, NEWER[:20], "is damaged"),
        (MANIFEST, NEWER.replace("2", "1e999"), "is damaged"),
        (MANIFEST, "[]", "is damaged"),
        ("a", "o", "is damaged: a is missing or has the wrong size"),
    ],
)
def test_a_damaged_or_newer_folder_is_named_as_such(tmp_path, name, text, message):
    write(tmp_path / "out", "old")
    (tmp_path / "out" / name).write_text(text)
    with pytest.raises(InputError, match=message):
        content(tmp_path / "out")
