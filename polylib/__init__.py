"""polyscreen: screen polymer libraries for dielectrics.

The functions here are the commands, taking and returning DataFrames. Each is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from polylib.errors import PolyscreenError
from polylib.reporting import progress

if TYPE_CHECKING:
    from polylib.api.data import datasets as datasets
    from polylib.api.design import design as design
    from polylib.api.enumerate import enumerate_chains as enumerate_chains
    from polylib.api.enumerate import enumerate_monomers as enumerate_monomers
    from polylib.api.explain import explain as explain
    from polylib.api.explore import explore as explore
    from polylib.api.identify import identify as identify
    from polylib.api.predict import predict as predict
    from polylib.api.report import report as report
    from polylib.api.route import route as route
    from polylib.api.scikit import PolymerFeaturizer as PolymerFeaturizer
    from polylib.api.scikit import PolymerRegressor as PolymerRegressor
    from polylib.api.screen import screen as screen
    from polylib.api.sharing import export_model as export_model
    from polylib.api.sharing import import_model as import_model
    from polylib.api.sql import list_models as list_models
    from polylib.api.sql import list_runs as list_runs
    from polylib.api.sql import sql as sql
    from polylib.api.study import study as study
    from polylib.api.suggest import suggest as suggest
    from polylib.api.tidy import tidy as tidy
    from polylib.api.train import evaluate as evaluate
    from polylib.api.train import train as train
    from polylib.deployments.schedule import schedule as schedule
    from polylib.tasks.engine.start import engine as engine
    from polylib.workbench.server import serve as serve

__version__ = "0.2.0"

_MODULES = {
    "PolymerFeaturizer": "api.scikit",
    "PolymerRegressor": "api.scikit",
    "datasets": "api.data",
    "design": "api.design",
    "engine": "tasks.engine.start",
    "enumerate_chains": "api.enumerate",
    "enumerate_monomers": "api.enumerate",
    "evaluate": "api.train",
    "explain": "api.explain",
    "explore": "api.explore",
    "export_model": "api.sharing",
    "identify": "api.identify",
    "import_model": "api.sharing",
    "list_models": "api.sql",
    "list_runs": "api.sql",
    "predict": "api.predict",
    "schedule": "deployments.schedule",
    "report": "api.report",
    "route": "api.route",
    "screen": "api.screen",
    "serve": "workbench.server",
    "sql": "api.sql",
    "study": "api.study",
    "suggest": "api.suggest",
    "tidy": "api.tidy",
    "train": "api.train",
}
__all__ = ["PolyscreenError", "progress"]
__all__.extend(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'polylib' has no attribute {name!r}")
    return getattr(import_module(f"polylib.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
