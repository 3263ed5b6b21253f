import os

import pytest
from hypothesis import settings
from support import require

from shopglot.assets import DEMO_CATALOG
from shopglot.pipeline import GatewayClient, Pipeline
from shopglot.pipeline.stack import Stack, StackSettings
from shopglot.services.search.index_cache import index_of

# As the command does: in gRPC's fork handlers, a child can abort before it runs its program.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        for name in [name for name in os.environ if name.startswith("SHOPGLOT_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def demo_index(private_cache):
    return index_of(DEMO_CATALOG)


@pytest.fixture(scope="session")
def pipeline(demo_index):
    return Pipeline.open(demo_index)


@pytest.fixture(scope="session")
def stack(demo_index):
    """The four processes on the demo catalog. Shared: a test that harms them starts its own."""
    with Stack(StackSettings(demo_index)) as running:
        yield running


@pytest.fixture(scope="session")
def gateway(stack):
    with GatewayClient(stack.address) as client:
        yield client


@pytest.fixture
def page():
    """A page in headless Chromium. Its `problems` are script errors and outside requests."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require("chromium"))
        page = browser.new_page()
        page.problems = []
        local = ("file:", "data:", "http://127.0.0.1:")
        page.on("pageerror", lambda error: page.problems.append(str(error)))
        page.on("request", lambda r: r.url.startswith(local) or page.problems.append(r.url))
        yield page
        browser.close()
