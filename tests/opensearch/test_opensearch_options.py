"""Mistakes that are caught before any request. These need no server."""

import pytest
from support import shopglot, write_catalog

from shopglot.core.errors import InputError
from shopglot.services.search.opensearch.location import locate

URL = "http://127.0.0.1:9200"


@pytest.mark.parametrize(
    "url",
    [
        "https://shop:hunter2@127.0.0.1",
        "shop:hunter2@127.0.0.1",
        "https://shop:hunter2/#@127.0.0.1",
        f"{URL}/?password=hunter2",
        "http://127.0.0.1:hunter2",
        "127.0.0.1:9200",
        "ftp://127.0.0.1",
        "http://[::1",
        "",
    ],
)
def test_a_bad_url_is_refused_and_not_repeated(url, tmp_path):
    with pytest.raises(InputError, match="OpenSearch URL") as refusal:
        locate(url, None, tmp_path)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("alias", ["*", "a,b", "_all", "-a", "Shop", "a/b", "", "a" * 101])
def test_an_alias_cannot_reach_other_indexes(alias, tmp_path):
    with pytest.raises(InputError, match="an alias"):
        locate(URL, alias, tmp_path)


def test_an_alias_needs_opensearch(tmp_path):
    catalog = write_catalog(tmp_path / "c.tsv", {"1": "Mug"})
    refused = shopglot("index", catalog, "--out", tmp_path / "index", "--alias", "shop")
    assert (refused.returncode, refused.stderr) == (2, "shopglot: --alias needs --opensearch\n")
