import numpy as np
import pandas as pd
import pytest

from polylib.errors import PolyscreenError
from polylib.plots import charts
from polylib.studies.fits import Fits
from polylib.studies.study import Analysis, Figure, Findings, Study, Table

MARKUP = '<script>"$\\x$'


def analysis(subject, fits):
    frame = pd.DataFrame({"target": [subject, "b"], "r2": [0.81234, np.nan], MARKUP: [1087, 3]})
    png = charts.bars(frame, "target", "target", MARKUP, subject)
    return Findings(subject, [Table("scores", subject, frame)], [Figure("bars", subject, png)])


STUDY = Study(
    "s",
    MARKUP,
    [MARKUP],
    MARKUP,
    "digest",
    [Analysis("first", "First", analysis), Analysis("second", "Second", analysis)],
    {"scores": pd.DataFrame({"target": ["b"], "paper_r2": [0.5]})},
)


def test_the_page_shows_text_as_text_and_published_figures_beside_ours():
    (first,) = STUDY.select(["first"])
    findings = STUDY.run(first, Fits())
    page = STUDY.page({"first": STUDY.section(first, findings)})
    assert list(findings.tables[0].frame) == ["target", "r2", "paper_r2", MARKUP]
    assert "<script" not in page
    for shown in (
        "&lt;script&gt;",
        ">0.812<",
        ">0.500<",
        ">1,087<",
        "Second (not run)",
        'src="data:image/png',
    ):
        assert shown in page
    assert ">nan<" not in page


def test_an_unknown_analysis_is_refused_with_the_choices():
    with pytest.raises(PolyscreenError, match="first, second"):
        STUDY.select(["third"])
