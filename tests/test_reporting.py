"""Libraries log and call back. Only the command line prints, and only it names flags."""

import logging
import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import polylib
from polylib.errors import PolyscreenError, naming_flags
from polylib.reporting import messages_on_stderr


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        ("--frequency-unit needs --frequency-column.", "`frequency_unit` needs `frequency_column`."),
        (
            "The lab's rows need --where 'a=--b', or it's lost.",
            "The lab's rows need where='a=--b', or it's lost.",
        ),
        (
            "Run `polyscreen runs --rebuild`, or give --store.",
            "Run `polyscreen runs --rebuild`, or give `store`.",
        ),
        ("Cannot read /a/b--c or --old.csv: *C--C*", "Cannot read /a/b--c or --old.csv: *C--C*"),
    ],
)
def test_an_option_is_named_as_its_reader_would_give_it(written, in_python):
    error = pickle.loads(pickle.dumps(PolyscreenError(written)))
    assert str(error) == in_python
    with naming_flags():
        assert str(error) == written


@given(st.lists(st.sampled_from([" --top", " ", "'", '"', "`", "\\", "a", "\n"])).map("".join))
def test_quoted_text_stays_as_the_user_wrote_it(text):
    assert (
        str(PolyscreenError(f"No column {text!r}. Give --column.")) == f"No column {text!r}. Give `column`."
    )


def test_logged_messages_name_options_in_the_same_way(caplog, capsys):
    log = logging.getLogger("polylib.anywhere")
    log.warning("Give --max-sa for %d rows.", 3)
    assert caplog.messages == ["Give `max_sa` for 3 rows."]
    capsys.readouterr()
    with naming_flags(), messages_on_stderr():
        log.info("Give --max-sa.")
    assert capsys.readouterr().err == "Give --max-sa.\n"


def test_a_script_that_sets_up_no_logging_still_sees_warnings():
    script = (
        "import logging, polylib; log = logging.getLogger('polylib.a'); log.info('a'); log.warning('--top')"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == "`top`\n"


def test_the_command_line_names_flags(cli):
    assert "Name one with --store." in cli("runs", "--compact", code=1).stderr
    with pytest.raises(PolyscreenError, match="Name one with `store`"):
        polylib.tidy(compact=True)


def test_progress_goes_to_the_callback_and_a_worker_words_errors_for_the_caller(engine, capfd):
    from polylib.tasks.engine.spreading import over_dask

    calls = []
    with polylib.progress(lambda *call: calls.append(call)):
        assert over_dask("Adding")(abs, [(-1,), (2,)]) == [1, 2]
    assert calls == [("Adding", 0, 2), ("Adding", 1, 2), ("Adding", 2, 2)]
    assert "Adding" not in capfd.readouterr().err

    def fail():
        raise PolyscreenError(f"It failed. {PolyscreenError('Give --top.')}")

    with pytest.raises(PolyscreenError, match="Give `top`"):
        over_dask("Failing")(fail, [()])
    with naming_flags(), pytest.raises(PolyscreenError, match="Give --top"):
        over_dask("Failing")(fail, [()])
