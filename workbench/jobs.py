"""A job's page: its progress while it runs, and then its result."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, RedirectResponse

from polylib.plots.axes import Axis
from polylib.plots.naming import with_unit
from polylib.workbench.rendering import ServedJobs, ServedWorkspace, page

router = APIRouter()


@router.get("/jobs/{job_id}")
def job_page(job_id: str, jobs: ServedJobs, workspace: ServedWorkspace) -> HTMLResponse:
    job = jobs.find(job_id)
    model = job.result.get("model")
    return page(
        "job.html",
        title=job.title,
        job=job,
        messages=[workspace.without_folders(message) for message in job.messages],
        problem=workspace.without_folders(job.problem),
        model=model,
        axes=model and _parity_axes(model),
    )


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: str, jobs: ServedJobs) -> RedirectResponse:
    jobs.cancel(job_id)
    return RedirectResponse(f"/jobs/{job_id}", 303)


def _parity_axes(model: dict[str, Any]) -> tuple[Axis, Axis]:
    """Both axes span the same values, so that the diagonal is where prediction and measurement agree."""
    values = [*model["points"]["measured"], *model["points"]["predicted"]]
    x, y = (with_unit(f"{word} {model['name']}", model["unit"]) for word in ("Measured", "Predicted"))
    logarithmic = model["logarithmic"] and 0 < 100 * min(values) < max(values)
    return Axis.over(x, values, logarithmic), Axis.over(y, values, logarithmic, upwards=True)
