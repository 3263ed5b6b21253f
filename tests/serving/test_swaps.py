"""Replacing models, indexes, glossaries and variants while serving."""

import json
import shutil
import signal
from types import SimpleNamespace

import pytest
from serving.servers import Servers, load, until
from support import shopglot, write_catalog, write_table

from shopglot.assets import MODELS
from shopglot.core.errors import InputError
from shopglot.pipeline import Query
from shopglot.services.search.catalog import read_catalog
from shopglot.services.search.indexer import build_index
from shopglot.services.stage_client import StageClient

KEY = "let-me-swap"
TITLES = ("Red Chair", "Oak Table", "Desk Lamp")


def write_index(folder, prefix):
    products = {f"{prefix}{number}": title for number, title in enumerate(TITLES)}
    build_index(read_catalog(write_catalog(folder.with_suffix(".tsv"), products)), folder)
    return folder


def write_glossary(path, target):
    return write_table(path, ("source", "target"), ("cachivache", target))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    root = tmp_path_factory.mktemp("store")
    (swaps := root / "swaps").mkdir()
    for prefix in "ab":
        write_index(swaps / f"index-{prefix}", prefix)
    for name in ("es-bpe", "es-char", "es-speller", "fr-bpe"):
        shutil.copytree(MODELS / name, swaps / name)
    for name, source, file in (
        ("cut-short", "es-bpe", "model.bin"),
        ("zeroed", "es-bpe", "model.bin"),
        ("bad-postings", "index-a", "products.npy"),
    ):
        path = shutil.copytree(swaps / source, swaps / name) / file
        path.write_bytes(bytes(path.stat().st_size - (name == "cut-short")))
    (swaps / "link").symlink_to(shutil.copytree(MODELS / "es-bpe", root / "outside"))
    glossary, variant = write_glossary(root / "glossary.tsv", "chair"), root / "mine.toml"
    variant.write_text('phrases = "es-phrases"')
    with Servers(root, write_index(root / "index", "a")) as started:
        env = {"SHOPGLOT_SWAP_KEY": KEY}
        stages = started.stages(f"--swap-folder={swaps}", env=env)
        files = f"--glossary={glossary}", f"--variant={variant}"
        served = started.gateway(stages, *files, env=env)
        yield SimpleNamespace(
            root=root, stages=stages, served=served, glossary=glossary, variant=variant
        )


@pytest.fixture
def client(store, monkeypatch):
    monkeypatch.setenv("SHOPGLOT_SWAP_KEY", KEY)
    return store.served.client


def test_a_model_is_swapped_under_load_and_its_answers_leave_the_cache(store, client):
    texts = ["silla roja", "mesa de roble con cajones", "lampara de escritorio plegable"]

    def outputs(variant):
        answers = client.search_batch([Query(text, "es", variant) for text in texts])
        return [(a.translation, a.model_tokens) for a in answers], [a.cached for a in answers]

    by_bpe, by_characters = outputs("plain-bpe")[0], outputs("plain-char")[0]
    assert by_bpe != by_characters
    until(lambda: all(outputs("plain-bpe")[1]))
    with load(store.served.address, texts):
        done = shopglot("models", "swap", "es-bpe", "es-char", "--gateway", store.served.address)
        assert done.returncode == 0, done.stderr
        assert outputs("plain-bpe") == (by_characters, [False] * 3)
        client.swap("es-bpe", "es-bpe")
        assert outputs("plain-bpe") == (by_bpe, [True] * 3)
        client.swap("es-speller", "es-speller")


def test_an_index_swap_keeps_the_rewrites_and_caches_nothing_under_the_wrong_key(store, client):
    texts = [f"silla {number}" for number in range(300)]
    with load(store.served.address, texts[:5]), load(store.served.address, texts, 2, False):
        for prefix in "baba":
            client.swap("index", f"index-{prefix}")
            answers = client.search_batch([Query(text) for text in texts])
            assert {answer.product_ids for answer in answers} == {(f"{prefix}0",)}
    until(lambda: client.search("mesa").cached)
    client.swap("index", "index-b")
    translated = store.served.metric("batch_size_sum", stage="translator")
    assert client.search("mesa").product_ids == ("b1",)
    assert store.served.metric("batch_size_sum", stage="translator") == translated


@pytest.mark.parametrize(
    ("name", "replacement", "cause"),
    [
        ("es-bpe", "cut-short", "damaged"),
        ("es-bpe", "zeroed", "cannot load|replacement failed"),
        ("es-bpe", "es-speller", "is a speller model"),
        ("es-bpe", "fr-bpe", "from fr"),
        ("es-bpe", "index-a", "not a shopglot model"),
        ("index", "bad-postings", "damaged"),  # which only one stage of the three reads
        ("nope", "es-bpe", "neither a loaded model"),
        ("", "es-bpe", "neither a loaded model"),
        *(
            ("es-bpe", outside, "holds no folder")
            for outside in ("../outside", "{root}/outside", "link", "..", ".", "", "a\0")
        ),
    ],
)
def test_a_bad_replacement_is_refused_and_changes_nothing(store, client, name, replacement, cause):
    before = client.describe().fingerprints
    with pytest.raises(InputError, match=cause):
        client.swap(name, replacement.format(root=store.root))
    assert client.describe().fingerprints == before
    assert client.search("silla", explain=True).product_ids


@pytest.mark.parametrize("key", ["", "wrong"])
def test_swapping_needs_its_key_at_every_server(store, client, monkeypatch, key):
    monkeypatch.setenv("SHOPGLOT_SWAP_KEY", key)
    with StageClient("translator", store.stages["translator"].address, lambda _: None) as stage:
        for attempt in (
            lambda: client.swap("es-bpe", "es-char"),
            client.reload,
            lambda: stage.replicas[0].prepare_swap("es-bpe", "es-char", "ticket"),
        ):
            with pytest.raises(InputError, match="set SHOPGLOT_SWAP_KEY"):
                attempt()


def test_a_reload_takes_a_new_glossary_and_variant_or_neither(store, client):
    def current():
        mine = client.search("lampra", variant="mine")
        return client.search("cachivache").translation, mine.corrected

    until(lambda: client.search("cachivache").cached)
    assert current() == ("chair", "lampra")
    with load(store.served.address, ["cachivache", "mesa"]):
        write_glossary(store.glossary, "table")
        store.variant.write_text("no_such_setting = 1")
        with pytest.raises(InputError, match="no_such_setting"):
            client.reload()
        store.served.process.send_signal(signal.SIGHUP)
        until(lambda: store.served.logged("the reload was refused"))
        assert current() == ("chair", "lampra")
        store.variant.write_text('phrases = "es-phrases"\ncorrector = "es-speller"')
        assert shopglot("models", "reload", "--gateway", store.served.address).returncode == 0
        assert current() == ("table", "lámpara")


def test_a_stage_reloads_on_sighup_and_the_cache_follows(servers, stages, tmp_path):
    index = write_index(tmp_path / "index", "a")
    search = servers.stage("search", f"--catalog={index}")
    client = servers.gateway(stages | {"search": search}).client
    until(lambda: client.search("silla").cached)
    write_index(index, "b")
    assert client.search("silla", explain=True).product_ids == ("a0",)
    search.process.send_signal(signal.SIGHUP)
    until(lambda: client.search("silla").product_ids == ("b0",))


def test_models_list(store):
    installed = {
        row["name"]: row for row in json.loads(shopglot("models", "list", "--json").stdout)
    }
    assert (installed["fr-bpe"]["kind"], installed["fr-bpe"]["from"]) == ("neural", "fr")
    loaded = shopglot("models", "list", "--gateway", store.served.address).stdout
    stages = dict(line.split()[:2] for line in loaded.splitlines())
    assert (stages["es-bpe"], stages["es-speller"]) == ("translator", "corrector")
    assert "fr-bpe" not in stages
