from types import SimpleNamespace

import httpx
import pytest

import polylib
from polylib.storage.store import Store
from polylib.workbench.server import serving

MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="session")
def served(engine, tmp_path_factory):
    """A workbench whose store has one run: `run`, of 400 chains and a reject. Other tests add runs to it."""
    store = Store(tmp_path_factory.mktemp("served") / "store")
    pool = polylib.enumerate_chains(4).drop_duplicates("smiles").head(400).assign(note=MARKUP)
    pool.loc[len(pool)] = {"sequence": "", "smiles": MARKUP, "note": ""}
    run = polylib.screen(pool, column="smiles", store=store).run
    with serving(store) as address:
        yield SimpleNamespace(address=address, url=address.partition("/?")[0], store=store, run=run)


@pytest.fixture(scope="session")
def client(served):
    """It has the cookie, and takes paths such as "/sql"."""
    with httpx.Client(base_url=served.url, follow_redirects=True, timeout=120, trust_env=False) as client:
        client.get(served.address).raise_for_status()
        yield client


@pytest.fixture
def page(request, served):
    """A tab that has the cookie, and takes paths. A failed script, a dialog or an outside request fails.

    It is Chromium's, unless a test gives "firefox" as its indirect parameter.
    """
    faults, browser = [], request.getfixturevalue(getattr(request, "param", "chromium"))
    with browser.new_context(base_url=served.url, viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(120_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        context.on(
            "request", lambda sent: sent.url.startswith((served.url, "data:")) or faults.append(sent.url)
        )
        page = context.new_page()
        page.goto(served.address)
        yield page
    assert not faults
