import pytest

from polylib.errors import PolyscreenError
from polylib.libraries.blocks import as_smiles


@pytest.mark.parametrize(
    "text",
    [
        "CH2-CO-C6H4-C4H2S",
        " ch2-co-c6h4-c4h2s ",
        "Ch2-Co-C6H4-C4H2S",
        "CH₂–CO−C₆H₄ — C₄H₂S",
        "CH2 - CO -\u00a0C6H4 - C4H2S",
        "-CH2-CO-C6H4-C4H2S-",
    ],
)
def test_spellings_of_a_sequence(text):
    assert as_smiles(text) == "*CC(=O)c1ccc(cc1)c1ccc(s1)*"


@pytest.mark.parametrize(
    "text",
    ["*C-C*", "CO", "", "-", "C-C", "c1ccccc1-c1ccccc1", "nylon-6", "poly-o-xylene", "styrene-co-diene"],
)
def test_other_text_is_only_stripped(text):
    assert as_smiles(f" {text}\t") == text


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("CH2-CF2", "unknown block 'CF2'"),
        ("CH2-CO-xx", "unknown block 'xx'"),
        ("CH2-Co", "unknown block 'Co'"),
        ("CH2--CO", "a block is missing"),
    ],
)
def test_a_broken_sequence_says_why(text, reason):
    with pytest.raises(PolyscreenError, match=reason):
        as_smiles(text)
