import html
import json
import os
import re
import shutil
import subprocess

import pytest

import polylib

# Opens the report in a frame, clicks its second figure's heading twice, and leaves what it saw in the page.
VISITOR = """<iframe src="report.html" onload="
  const page = this.contentDocument, button = page.querySelectorAll('#shortlist th button')[2];
  const rows = page.querySelector('#shortlist tbody').rows;
  const column = () => [...rows].map(row => Number(row.cells[4].dataset.key));
  const seen = {first: column(), title: page.title, text: page.body.textContent};
  button.click(); seen.once = column();
  button.click(); seen.twice = column();
  seen.images = [...page.images].map(image => image.naturalWidth);
  seen.requests = this.contentWindow.performance.getEntriesByType('resource').length;
  document.body.textContent = JSON.stringify(seen);
"></iframe>"""


@pytest.fixture(scope="module")
def pages(screened):
    return {
        name: polylib.report(
            screened.pool.with_name(f"{name}.html"), run=run.run_id, store=screened.store
        ).read_text("utf-8")
        for name, run in screened.runs.items()
    }


@pytest.mark.parametrize(
    ("recipe", "sections"),
    [
        ("default", "funnel shortlist landscape sweep rejects models"),
        ("lone", "funnel shortlist landscape rejects models"),
        ("impossible", "funnel diagnosis shortlist landscape sweep curves rejects models"),
    ],
)
def test_a_page_has_the_sections_that_its_recipe_calls_for(pages, screened, recipe, sections):
    page, run = pages[recipe], screened.runs[recipe]
    assert re.findall(r'<section id="(?!known|worth)(\w+)"', page) == sections.split()
    assert ("Nearest misses" in page) == (recipe == "impossible")
    assert all(model_id in page for model_id in run.models.values())
    funnel = dict(re.findall(r'<td>([^<]*)</td><td class="number"><b>(\d+)', page))
    assert (
        int(funnel["Rows read"]) == int(funnel["Linear polymers"]) + 2 == int(funnel["Distinct polymers"]) + 3
    )
    assert int(funnel["Nominated"]) == run.counts["nominated"]


def test_a_page_refers_to_nothing_outside_and_shows_text_as_text(pages):
    for page in pages.values():
        assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
        assert page.count("<script") == 1
        assert "<b>bold" not in page and "&lt;b&gt;bold" in page
        assert "<img src=x" not in page


def test_the_sql_on_the_page_runs_and_the_landscape_leaves_nobody_out(pages, screened):
    run = screened.runs["impossible"]
    queries = map(html.unescape, re.findall(r"(?s)<pre>(.*?)</pre>", pages["impossible"]))
    tables = [polylib.sql(query, run=run.run_id, store=screened.store) for query in queries]
    assert [table["polymers"].sum() for table in tables if "cell" in table] == [run.counts["polymers"]] * 3
    (curves,) = (table for table in tables if "setting" in table)
    assert curves.groupby("rank")["setting"].agg(list).tolist() == [[1e2, 1e6, 1e15]] * 6


def test_the_shortlist_sorts_in_a_browser(pages, screened, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    (tmp_path / "report.html").write_text(pages["default"], "utf-8")
    (tmp_path / "visitor.html").write_text(VISITOR)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.run(
        [*command, (tmp_path / "visitor.html").as_uri()], capture_output=True, check=True, timeout=120
    )
    seen = json.loads(html.unescape(re.search(r"(?s)<body>(.*)</body>", dom.stdout.decode())[1]))

    gaps = polylib.sql("SELECT bandgap FROM nominations LIMIT 100", store=screened.store)["bandgap"].tolist()
    assert seen["first"] == pytest.approx(gaps)
    assert seen["once"] == sorted(seen["first"], reverse=True) != seen["first"]
    assert seen["twice"] == sorted(seen["first"])
    assert len(seen["images"]) == pages["default"].count("<img") >= len(gaps) + 2 and all(seen["images"])
    assert seen["requests"] == 0
    assert screened.note in seen["text"] and seen["title"] != "broken"


def test_a_store_without_runs_and_a_wrong_suffix_are_refused(cli, screened):
    assert "no run yet" in cli("report", code=1).stderr
    assert ".html" in cli("report", "--store", screened.store, "-o", screened.pool, code=1).stderr
