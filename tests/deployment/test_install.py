"""shopglot as a user installs it, away from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from support import ROOT


def run(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, timeout=600, **options)


def packages_of(prefix):
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that changes not yet committed are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    paths = [ROOT / name for name in listed.split("\0")] + list(ROOT.glob("assets/models/**/*"))
    for path in filter(Path.is_file, paths):
        copy = folder / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run(*git, "init", "--quiet")
    run(*git, "add", ".")
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--message", "The working tree")
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the source archive, so that this is checked too."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def git_url(repository):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_search_works_after_an_install(source, request, image, pipeline, tmp_path):
    prefix = tmp_path / "environment"
    python = prefix / "bin/python"
    venv.create(prefix, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-deps", request.getfixturevalue(source), cwd=tmp_path)
    # The dependencies are the image's, which saves installing them three times.
    borrowed = packages_of(image.moved("/opt/shopglot"))
    (packages_of(prefix) / "dependencies.pth").write_text(f"{borrowed}\n")
    run(*pip, "check", cwd=tmp_path)

    imported = run(python, "-c", "import shopglot; print(shopglot.__file__)", cwd=tmp_path)
    assert Path(imported.strip()).is_relative_to(prefix)
    typed = "sila de oficina negra"
    answer = json.loads(run(prefix / "bin/shopglot", "search", typed, "--json", cwd=tmp_path))
    assert answer["product_ids"]
    assert answer["product_ids"] == list(pipeline.search(typed).product_ids)


def test_an_install_brings_no_training_library(image):
    listed = run(image.moved("/opt/shopglot/bin/pip"), "list", "--format", "json")
    names = {package["name"].lower() for package in json.loads(listed)}
    assert "ctranslate2" in names
    assert not names & {"torch", "wordfreq"}


def test_the_wheel_holds_every_file_of_the_package(wheel, repository, image):
    held = set(zipfile.ZipFile(wheel).namelist())
    folders = {Path(name).parts[1] for name in held if name.startswith("shopglot/")}
    files = [name for name in run("git", "ls-files", "-z", cwd=repository).split("\0") if name]
    wanted = {f"shopglot/{name}" for name in files if Path(name).parts[0] in folders}
    assert "shopglot/assets/demo/catalog.tsv" in wanted
    assert wanted - held == set()
    in_image = packages_of(image.moved("/opt/shopglot")) / "shopglot"
    assert folders <= {path.name for path in in_image.iterdir()}
