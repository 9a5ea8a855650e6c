import subprocess
import sys

SCRIPT = """
import sys
import pyarrow as pa
from polylib.storage.reading.tables import open_table
from polylib.without_pandas import stop_arrow_importing_pandas

stop_arrow_importing_pandas()
pa.array(["*CC*"])
print("pandas" in sys.modules)

import pandas
frame = pandas.DataFrame({"smiles": ["*CC*", "*CCO*"], "tg": [195.0, None]})
print(open_table(frame).read().cells["tg"].to_pylist(), len(pa.table({"a": [1]}).to_pandas()))
"""


def test_arrow_does_without_pandas_until_it_meets_a_data_frame():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True) == "False\n['195.0', None] 1\n"
