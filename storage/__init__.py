"""Users' tables, the Parquet store and its SQL views."""
