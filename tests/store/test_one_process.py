import signal

import psutil
import pytest
from serving.servers import get_json, until
from support import write_catalog

from shopglot.core.errors import InputError
from shopglot.pipeline import Query
from shopglot.services.search.catalog import read_catalog
from shopglot.services.search.indexer import build_index


def test_one_process_answers_as_the_pipeline_does(serve_all, pipeline):
    served = serve_all()
    queries = [Query(text) for text in ("sila de oficina", "ventiladr de techo", "", "toalla")]
    found, expected = served.client.search_batch(queries), pipeline.search_batch(queries)
    assert [answer.to_json() for answer in found] == [answer.to_json() for answer in expected]
    assert until(lambda: get_json(served.url, "/v1/search", q="toalla")[1]["cached"])
    assert [usage.service for usage in served.client.describe().usage] == ["gateway"]
    assert not psutil.Process(served.process.pid).children()
    served.process.terminate()
    assert served.process.wait(30) == 0


def test_one_process_reloads_and_swaps_its_catalog(serve_all, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOPGLOT_SWAP_KEY", "a-key-for-this-test-alone")
    catalog = write_catalog(tmp_path / "catalog.tsv", {"spring": "Chair"})
    build_index(read_catalog(catalog), tmp_path / "releases/spring")
    write_catalog(catalog, {"first": "Chair"})
    served = serve_all(f"--catalog={catalog}", f"--swap-folder={tmp_path / 'releases'}")

    def found():
        return served.client.search("chair", "en").product_ids

    assert found() == ("first",)
    write_catalog(catalog, {"second": "Chair"})
    served.process.send_signal(signal.SIGHUP)
    until(lambda: found() == ("second",))
    with pytest.raises(InputError, match="no folder named"):
        served.client.swap("index", "autumn")
    served.client.swap("index", "spring")
    assert found() == ("spring",)
