import pytest


@pytest.mark.parametrize(
    "words",
    [
        ("screen", "--column", "smiles"),
        ("screen", "--library", "monomers", "--encoding", "cp1252"),
        ("screen", "--reaction", "polyimide"),
        ("predict", "PET", "--column", "smiles"),
        ("predict", "PET", "--reaction", "polyester"),
    ],
)
def test_an_option_for_a_table_is_refused_where_there_is_none(cli, words):
    assert f"{words[-2]} applies only to a table" in cli(*words, code=1).stderr
