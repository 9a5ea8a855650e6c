"""What every router needs: the served store, and a way to fill a template."""

from functools import cache
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

from polylib import __version__
from polylib.plots.page import environment
from polylib.storage.store import Store


def _served_store(request: Request) -> Store:
    return request.app.state.store


ServedStore = Annotated[Store, Depends(_served_store)]


def page(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """Fill a template of ours or of the reports. A whole page extends frame.html, and needs a `title`."""
    return HTMLResponse(_templates().get_template(template).render(version=__version__, **values), status)


@cache
def _templates() -> Environment:
    return environment(PackageLoader("polylib.workbench"))
