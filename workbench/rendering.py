"""What every router needs: the served store, and a way to fill a template."""

import re
from functools import cache
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from polylib.plots.page import environment
from polylib.storage.store import Store
from polylib.workbench.background import Jobs
from polylib.workbench.workspace import Workspace


def _served_store(request: Request) -> Store:
    return request.app.state.workspace.store


def _served_workspace(request: Request) -> Workspace:
    return request.app.state.workspace


def _served_jobs(request: Request) -> Jobs:
    return request.app.state.jobs


ServedStore = Annotated[Store, Depends(_served_store)]
ServedWorkspace = Annotated[Workspace, Depends(_served_workspace)]
ServedJobs = Annotated[Jobs, Depends(_served_jobs)]


def page(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """Fill a template of ours or of the reports. A whole page extends frame.html, and needs a `title`."""
    return HTMLResponse(_templates().get_template(template).render(**values), status)


@cache
def _templates() -> Environment:
    templates = environment(PackageLoader("polylib.workbench"))
    templates.filters["with_code"] = _with_code
    return templates


def _with_code(message: str) -> Markup:
    """Messages put the names of options and commands between backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(message)))
