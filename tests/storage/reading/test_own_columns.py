"""`predict` and `identify` give each result beside the row that it came from."""

import io

import pandas as pd

import polylib

TABLE = (
    "Lab book 7\nid,smiles,value,Value_own,row,tg\n007,*CC*,1.5,a,1,195\n\n008,CCO,,b,2,\n009,PS,-2,c,3,373\n"
)


def test_the_columns_of_a_file_follow_the_result_and_none_is_lost(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    found = polylib.predict(tmp_path / "a.csv", ["tg", "bandgap"])
    plain = polylib.predict(["*CC*", "CCO", "PS"], ["tg", "bandgap"])
    pd.testing.assert_frame_equal(found[plain.columns], plain)
    own = found.drop(columns=plain.columns).drop_duplicates()
    assert list(own) == ["row", "id", "smiles", "value_own_own", "Value_own", "row_own", "tg"]
    assert own.fillna(0).to_numpy().tolist() == [
        [3, "007", "*CC*", 1.5, "a", 1, 195],
        [5, "008", "CCO", 0, "b", 2, 0],
        [6, "009", "PS", -2, "c", 3, 373],
    ]


def test_wide_has_one_row_for_each_input(tmp_path, cli):
    (tmp_path / "a.csv").write_text(TABLE)
    options = ["--property", "tg", "--property", "eps", "--frequency", 60, "--frequency", "1 kHz"]
    long, wide = (
        pd.read_csv(
            io.StringIO(cli("predict", "--input", tmp_path / "a.csv", *more, "--format", "csv").stdout)
        )
        for more in (options, [*options, "--wide"])
    )
    assert wide["row"].tolist() == [3, 5, 6]
    assert wide["tg_own"].dropna().tolist() == [195, 373]
    assert wide["tg_lower"].dropna().tolist() == long.query("property == 'tg'")["lower"].tolist()
    assert wide["eps_at_1000hz"].dropna().tolist() == long.query("frequency_hz == 1000")["value"].tolist()
    assert wide["reason"].notna().tolist() == [False, True, False]


def test_wide_without_a_table_or_a_polymer(cli):
    assert "tg_upper" in cli("predict", "Kapton", "--wide", "--property", "tg").stdout
    assert polylib.predict(["CCO"], "tg", wide=True)["tg"].isna().tolist() == [True]
    assert polylib.predict([], "tg", wide=True).empty


def test_a_column_has_one_type_however_late_its_text_comes():
    frame = pd.DataFrame({"smiles": "*CC*", "batch": [*map(str, range(70_000)), "last"]})
    found = polylib.identify(frame)
    assert found["batch"].tolist() == frame["batch"].tolist()
    assert found["row"].iloc[-1] == len(frame)
