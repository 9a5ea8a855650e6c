"""The web application: its routers, behind its guards."""

from importlib import import_module
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from polylib.errors import PolyscreenError
from polylib.workbench.background import OWN_FAULT, Jobs
from polylib.workbench.guards import Guards
from polylib.workbench.rendering import page
from polylib.workbench.workspace import Workspace

# Each is a module of this package with a `router`.
ROUTERS = (
    "files",
    "jobs",
    "recipes",
    "runs",
    "screening",
    "training",
    "explorer",
    "polymer",
    "comparison",
    "sql",
)


def application(workspace: Workspace, jobs: Jobs, port: int, token: str) -> ASGIApp:
    app = FastAPI(openapi_url=None)  # its pages of documentation would load scripts from the network
    app.state.workspace, app.state.jobs = workspace, jobs
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for name in ROUTERS:
        app.include_router(import_module(f"polylib.workbench.{name}").router)
    for kind in (PolyscreenError, OSError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _problem_page)
    return Guards(app, port, token)


def _problem_page(request: Request, error: Exception) -> HTMLResponse:
    if isinstance(error, PolyscreenError | OSError):
        status, problem = 400, request.app.state.workspace.without_folders(str(error))
    elif isinstance(error, HTTPException):
        status = error.status_code
        problem = "The workbench has no such page." if status == 404 else f"{error.detail}."
    elif isinstance(error, RequestValidationError):
        status, problem = 400, " ".join(f"{own['loc'][-1]}: {own['msg']}." for own in error.errors())
    else:
        status, problem = 500, OWN_FAULT
    return page("problem.html", status, title="That did not work", problem=problem)
