"""A load replaces the catalog whole or not at all, and touches only its own indexes."""

import pytest
from support import shopglot, write_catalog

from shopglot.core import folders
from shopglot.core.errors import InputError, ShopglotError
from shopglot.core.stages import SearchTask
from shopglot.services.search.engine import SearchEngine

pytestmark = pytest.mark.opensearch

OLD, NEW = {"old": "Red Mug"}, {"new": "Blue Mug", "poisoned": "Green Cup"}


@pytest.fixture
def state(admin, alias, load):
    """The indexes with their aliases, and the folder's files."""

    def state():
        files = {path.name: path.read_bytes() for path in load.folder.glob("*")}
        return admin.indices.get_alias(index=f"{alias}*"), files

    return state


def mugs(folder):
    return SearchEngine(folder).run([SearchTask("mug")]).results[0].product_ids


def with_pipeline(admin, alias, processor):
    """Has the server put every later load through an ingest processor."""
    admin.ingest.put_pipeline(id=alias, body={"processors": [processor]})
    template = {"settings": {"default_pipeline": alias}}
    admin.indices.put_index_template(
        name=alias, body={"index_patterns": [f"{alias}-*"], "template": template}
    )


def test_loads_keep_the_serving_index_and_the_one_before(load, state, alias):
    _, second, third = load(OLD), load(OLD), load(NEW)
    aliases = {index: list(found["aliases"]) for index, found in state()[0].items()}
    assert aliases == {second: [], third: [alias]}
    assert mugs(load.folder) == ("new",)


@pytest.mark.parametrize(
    ("processor", "settings", "message"),
    [("fail", {"message": "no"}, "refused product poisoned"), ("drop", {}, "holds 2 of the 3")],
)
def test_one_lost_product_fails_the_load(load, admin, alias, state, processor, settings, message):
    load(OLD)
    before = state()
    with_pipeline(admin, alias, {processor: {"if": "ctx.id == 'poisoned'", **settings}})
    with pytest.raises(ShopglotError, match=message):
        load(NEW)
    assert state() == before
    assert mugs(load.folder) == ("old",)


def test_an_interrupted_load_leaves_nothing(load, state):
    def interrupt(done, total):
        raise KeyboardInterrupt

    load(OLD)
    before = state()
    with pytest.raises(KeyboardInterrupt):
        load(NEW, interrupt)
    assert state() == before


@pytest.mark.parametrize("earlier_loads", [0, 1])
def test_the_alias_goes_back_if_the_folder_cannot_be_written(
    load, state, monkeypatch, earlier_loads
):
    def full_disk(draft, folder):
        raise OSError(28, "No space left on device")

    for _ in range(earlier_loads):
        load(OLD)
    before = state()
    monkeypatch.setattr(folders, "publish", full_disk)
    with pytest.raises(InputError, match="No space"):
        load(NEW)
    assert state() == before


@pytest.mark.parametrize("earlier_loads", [0, 1])
def test_of_two_loads_at_once_one_wins(load, server, admin, alias, tmp_path, earlier_loads):
    from shopglot.services.search.catalog import read_catalog
    from shopglot.services.search.opensearch.loader import Loader
    from shopglot.services.search.opensearch.location import Location

    for _ in range(earlier_loads):
        load(OLD)
    slower = Loader(Location(url=server.url, alias=alias))
    winner = load(NEW)
    with pytest.raises(ShopglotError, match="another load"):
        slower.load(read_catalog(write_catalog(tmp_path / "other.tsv", OLD)), load.folder)
    assert list(admin.indices.get_alias(name=alias)) == [winner]
    assert mugs(load.folder) == ("new",)


@pytest.mark.parametrize("is_alias", [False, True])
def test_a_name_that_is_taken_is_refused(load, admin, alias, state, is_alias):
    index, aliases = (f"{alias}-theirs", {alias: {}}) if is_alias else (alias, {})
    admin.indices.create(index=index, body={"aliases": aliases})
    before = state()
    with pytest.raises(InputError, match="did not set up"):
        load(NEW)
    assert state() == before


def test_look_alikes_clones_and_indexes_in_use_are_not_pruned(load, admin, alias, state):
    first = load(OLD)
    theirs, clone = f"{alias}-20200101-000000-00000000", f"{alias}-clone"
    admin.indices.create(index=theirs)
    admin.indices.clone(index=first, target=clone)
    admin.indices.put_alias(index=first, name=f"kept-{alias}")
    _, previous, serving = load(NEW), load(NEW), load(NEW)
    assert state()[0].keys() == {first, theirs, clone, previous, serving}


def test_an_alias_keeps_its_language(load):
    load(OLD)
    with pytest.raises(InputError, match="serves a catalog in en"):
        load(NEW, language="es")


def test_two_folders_do_not_share_an_alias_by_default(server, tmp_path):
    for store, titles in (("a", OLD), ("b", NEW)):
        catalog, out = write_catalog(tmp_path / "c.tsv", titles), tmp_path / store / "index"
        shopglot("index", catalog, "--out", out, "--opensearch", server.url, check=True)
    assert (mugs(tmp_path / "a/index"), mugs(tmp_path / "b/index")) == (("old",), ("new",))


def test_a_folder_changes_between_the_back_ends(server, tmp_path):
    out = tmp_path / "index"
    for titles, options in ((OLD, []), (NEW, ["--opensearch", server.url]), (OLD, [])):
        catalog = write_catalog(tmp_path / "c.tsv", titles)
        shopglot("index", catalog, "--out", out, *options, check=True)
        assert mugs(out) == (next(iter(titles)),)
