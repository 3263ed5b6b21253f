"""The BPE sweep and the correlations, on a few made-up words."""

import json
import signal
import subprocess
import sys
import time
from itertools import product

import psutil
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from support import write_catalog, write_table

from shopglot.core.errors import InputError
from shopglot.core.tables import read_table
from shopglot.experiments.studies.findings import Cell, Findings, Table
from shopglot.experiments.studies.registry import RECIPES, STUDIES, run_study, study_recipe
from shopglot.experiments.studies.spelling.correlation import pearson
from shopglot.experiments.studies.spelling.query_corpora import QueryCorpora
from shopglot.experiments.studies.spelling.sweep_systems import sweep_runs
from shopglot.experiments.studies.spelling.trials import trial_of
from shopglot.experiments.studies.workspace import Workspace

THINGS = {"silla": "chair", "mesa": "table", "camisa": "shirt", "taza": "cup", "cama": "bed"}
COLOURS = {"roja": "red", "negra": "black", "blanca": "white", "verde": "green"}
SIZES = {"grande": "large", "chica": "small", "nueva": "new", "usada": "used", "alta": "tall"}
USES = {"": "", " barata": "cheap ", " moderna": "modern ", " lisa": "plain "}
NAMES = [
    (f"{thing} {colour} {size}{use}", f"{USES[use]}{SIZES[size]} {COLOURS[colour]} {THINGS[thing]}")
    for thing, colour, size, use in product(THINGS, COLOURS, SIZES, USES)
]
TAMIL = str.maketrans("aeiouclmnrst", "\u0bbe\u0bc6\u0bbf\u0bc1\u0bc2சலமனரஸத")
SWEEP = """
extends = "{recipes}/small/bpe-sweep.toml"
timing_rounds = 1
timing_seconds = 0
[training]
architecture = {{ width = 32, feed_forward = 32, heads = 2, encoder_layers = 1 }}
schedule = {{ examples = 3072, batch_size = 32, learning_rate = 0.02, checkpoints = 6 }}
[pairs]
"""


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    root = tmp_path_factory.mktemp("spelling")
    data, columns = root / "data", ("source", "target")
    for folder in (
        "train/es-en",
        "train/ta-en",
        "pairs",
        "catalog",
        "../own/vocabulary",
    ):
        (data / folder).mkdir(parents=True)
    words = {**THINGS, **COLOURS, **SIZES}.items()
    for code, spelled in (("es", str), ("ta", lambda text: text.translate(TAMIL))):
        folder = data / f"train/{code}-en"
        write_table(folder / "wiktionary.tsv", columns, *((spelled(a), b) for a, b in words))
        write_table(folder / "osm_presets.tsv", columns, *((spelled(a), b) for a, b in NAMES))
    typos = [(source[1:], source, target) for source, target in NAMES[::10]]
    write_table(data / "pairs/es.tsv", ("typed", "right", "reference"), *typos)
    write_table(data / "pairs/en.tsv", ("typed", "right"), *((t[1:], t) for _, t in NAMES[::10]))
    write_catalog(data / "catalog/general.tsv", {str(n): t for n, (_, t) in enumerate(NAMES)})
    return Workspace(root / "out", data, root / "own")


@pytest.fixture(scope="module")
def sweep_file(space):
    small = (RECIPES / "small/bpe-sweep.toml").read_text().partition("[pairs.es-en]")[0]
    (space.out.parent / "small").mkdir()
    (space.out.parent / "small/bpe-sweep.toml").write_text(small)
    path = space.out.parent / "sweep.toml"
    pairs = "es-en = { merges = [32000, 0] }\nen-es = { merges = [32000, 20] }\n"
    path.write_text(SWEEP.format(recipes=space.out.parent) + pairs)
    return path


@pytest.fixture(scope="module")
def killed(space, sweep_file):
    """The processes of a sweep that was killed in its second run, and the first run's weights."""
    options = ["--data", space.data, "--out", space.out, "--written", space.written, "--jobs", "1"]
    command = [sys.executable, "-m", "shopglot", "study", "bpe-sweep", "--recipe", sweep_file]
    with subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL) as study:
        while study.poll() is None and not any(space.out.glob("models/es-en-0-*.run/state.pt")):
            time.sleep(0.02)
        workers = psutil.Process(study.pid).children()
        study.send_signal(signal.SIGKILL)
    [weights] = space.out.glob("models/es-en-32000-*/model.bin")
    return workers, weights, weights.stat().st_mtime_ns


@pytest.fixture(scope="module")
def sweep(space, sweep_file, killed):
    run_study("bpe-sweep", space, study_recipe("bpe-sweep", str(sweep_file)))
    return json.loads((space.out / "bpe-sweep/results.json").read_bytes())["tables"]


def test_a_killed_study_leaves_no_worker_and_trains_nothing_twice(space, killed, sweep):
    workers, weights, written_at = killed
    assert workers
    assert not [w for w in workers if w.is_running() and w.status() != psutil.STATUS_ZOMBIE]
    assert weights.stat().st_mtime_ns == written_at
    assert not list(space.out.glob("models/*.run"))


def test_the_sweep_tests_each_model_against_its_baseline(sweep):
    baseline, characters, backwards, _ = sweep["quality"]
    assert 20 < int(baseline["Merges"]) < 500  # as many as so few words allow
    assert baseline["chrF"] > 80 and backwards["chrF"] > 80
    assert "chrF: verdict" not in baseline
    assert characters["Merges"] == "0"
    assert characters["chrF: verdict"] == "worse"  # far too few examples to learn to spell
    assert (baseline["Paper's Equal"], backwards["Paper's Equal"]) == (0.211, None)
    assert all(row["p50 ms"] > 0 and row["RAM MiB"] > 10 for row in sweep["cost"])
    assert [row["Examples seen"] for row in sweep["data"]] == [3072, 3072]


def test_the_report_draws_its_tables_and_charts(space, sweep, page):
    page.goto((space.out / "bpe-sweep/report.html").as_uri())
    assert page.locator("table").count() == len(sweep)
    assert page.locator("figure svg").count() == 7
    assert "▼" in page.locator("td.bad").first.inner_text()
    assert page.problems == []


def test_correlations_are_those_of_the_systems_listed(space, sweep_file, sweep):
    path = space.out.parent / "correlation.toml"
    path.write_text(f'imported = {{}}\nshipped = ["es-bpe"]\nstudies.bpe-sweep = "{sweep_file}"')
    findings = run_study("correlation", space, study_recipe("correlation", str(path)))
    correlations, systems = (table.records() for table in findings.tables)
    assert [row["From"] for row in systems] == ["bpe-sweep"] * 4 + ["shipped"]
    assert [row["Equal"] for row in systems[:4]] == [row["Equal"] for row in sweep["quality"]]
    columns = ([row[name] for row in systems] for name in ("Consistency", "Pseudo-Success"))
    assert correlations[0]["ρ"] == pytest.approx(scipy.stats.pearsonr(*columns).statistic)


def test_a_language_without_real_typos_gets_slips_in_names_that_were_held_out(space):
    space.claim()
    trial = trial_of(space, "ta-en")
    assert not trial.real_typos
    assert len(trial.pairs) > 20 and all(pair.misspelled for pair in trial.pairs)
    learned = read_table(QueryCorpora(space, "ta", "en").folder / "domain.tsv", ("source",))
    assert not {pair.right for pair in trial.pairs} & set(learned.columns["source"])


@pytest.mark.parametrize("scale", ["small", "paper"])
@pytest.mark.parametrize("name", STUDIES)
def test_every_bundled_recipe_loads(name, scale):
    assert study_recipe(name, scale).model_fields_set


def test_the_papers_sweep_has_its_shape(space):
    space.claim()
    runs = sweep_runs(space, study_recipe("bpe-sweep", "paper"), "es-en")
    assert [one.merges for one in runs] == [32_000, 16_000, 8_000, 4_000, 2_000, 0]
    shape, schedule = runs[0].run.recipe.architecture, runs[0].run.recipe.schedule
    assert (shape.encoder_layers, shape.decoder_layers, shape.width) == (20, 2, 512)
    assert (schedule.optimizer, schedule.learning_rate, schedule.average) == ("adam", 2e-4, 8)


def test_mistakes_are_named_before_anything_is_trained(space, tmp_path):
    recipe = study_recipe("bpe-sweep")
    with pytest.raises(InputError, match="unknown study 'sweep'"):
        study_recipe("sweep")
    with pytest.raises(InputError, match="timing_round: Extra"):
        study_recipe("bpe-sweep", overrides={"timing_round": "1"})
    with pytest.raises(InputError, match="needs --data"):
        run_study("bpe-sweep", Workspace(tmp_path / "a"), recipe)
    with pytest.raises(InputError, match="no training data for 'fr'"):
        run_study("bpe-sweep", Workspace(tmp_path / "b", space.data, space.written), recipe)
    assert not (tmp_path / "b/models").exists()
    with pytest.raises(InputError, match="holds other files"):
        run_study("bpe-sweep", Workspace(tmp_path), recipe)


def test_text_in_a_table_stays_text(tmp_path):
    table = Table("t", "T", ["Name", "Value"], [["=<b>|", Cell(-1.25, 2)], ["none", Cell(None)]])
    Findings("Title", "Lead", [table]).write(tmp_path / "study", "study", {})
    assert "=&lt;b&gt;|" in (tmp_path / "study/report.html").read_text()
    assert '"\'=<b>|",-1.25' in (tmp_path / "study/t.csv").read_text()
    assert table.markdown().endswith("| =<b>\\| | -1.25 |\n| none | – |")


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), min_size=4, max_size=30))
def test_pearson_is_scipys(points):
    xs, ys = zip(*points, strict=True)
    found = pearson(xs, ys)
    if len(set(xs)) == 1 or len(set(ys)) == 1:
        assert found.value is None
    else:
        assert found.value == pytest.approx(scipy.stats.pearsonr(xs, ys).statistic, abs=1e-9)
        assert -1.000001 <= found.low <= found.high <= 1.000001
