from html import escape
from urllib.parse import urlencode

import pytest
from playwright.sync_api import Error, expect
from support import write_catalog

from shopglot.pipeline.stack import Stack, StackSettings
from shopglot.services.search.index_cache import index_of

MARKUP = "<img src=x onerror=alert(1)> <b>lamp</b>"

expect.set_options(timeout=30_000)


def test_two_variants_show_what_the_gateway_answers(page, stack, gateway):
    typed = "lampara de escritoro"
    page.goto(stack.http_url)
    expect(page.get_by_label("Variant B").locator("option")).to_have_text(
        gateway.describe().variants
    )
    page.get_by_label("Variant B").select_option("plain-char")
    page.get_by_label("Query").fill(typed)

    for side, variant in (("#a", "default"), ("#b", "plain-char")):
        answer = gateway.search(typed, variant=variant, details=True)
        expect(page.locator(f"{side} .corrected bdi")).to_have_text(answer.corrected)
        expect(page.locator(f"{side} .translation")).to_have_text(answer.translation)
        expect(page.locator(f"{side} .title")).to_have_text(list(answer.titles))
        expect(page.locator(f"{side} .source")).to_have_text([g.source for g in answer.groups])
        # A cached answer, as this one would be by now, has no timings.
        page.get_by_role("button", name="Search").click()
        expect(page.locator(f"{side} .timings")).to_contain_text("translator")
    expect(page.locator("#a mark").last).to_have_text("escritorio")
    expect(page.locator("#b mark")).to_have_count(0)
    page.locator("#a summary").click()
    expect(page.locator("#a details")).to_contain_text("corrector:")
    assert page.problems == []


def test_a_link_restores_the_comparison_and_a_refusal_is_shown(page, stack):
    link = {"q": "desk lamp", "lang": "en", "a": "plain-char", "b": "plain-bpe"}
    page.goto(f"{stack.http_url}/#{urlencode(link)}")
    expect(page.get_by_label("Variant A")).to_have_value("plain-char")
    expect(page.get_by_role("status")).to_contain_text("16 from both, 0 from A alone")

    page.get_by_label("Query").fill("x" * 600)
    expect(page.locator("#a .problem")).to_contain_text("the limit is 512")
    expect(page.locator(".title")).to_have_count(0)

    page.route("**/v1/search?*", lambda route: route.abort())
    page.get_by_label("Query").fill("mesa")
    expect(page.locator("#b .problem")).to_have_text("the gateway is unreachable")


def test_markup_in_a_query_and_a_title_stays_text(page, tmp_path):
    # Indexing drops a title's tags but decodes its entities, so this is how markup gets through.
    titles = {"<i>1</i>": escape(MARKUP), "2": "oak table"}
    catalog = write_catalog(tmp_path / "catalog.tsv", titles)
    with Stack(StackSettings(index_of(catalog), cache=False, languages=["es"])) as own:
        page.goto(f"{own.http_url}/#{urlencode({'q': MARKUP, 'lang': 'en'})}")
        expect(page.locator(".title")).to_have_text([MARKUP, MARKUP])
        expect(page.locator("#a code")).to_have_text("<i>1</i>")
        expect(page.locator("#b .corrected")).to_contain_text("onerror")
        expect(page.get_by_label("Query")).to_have_value(MARKUP)
        expect(page.locator("img, .outcome b, code i")).to_have_count(0)
    assert page.problems == []


def test_the_browser_is_told_to_refuse_markup_from_strings(page, stack):
    response = page.goto(stack.http_url)
    assert "default-src 'none'" in response.headers["content-security-policy"]
    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>bold</b>'")
