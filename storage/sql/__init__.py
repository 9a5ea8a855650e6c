"""DuckDB over the store: the views, and the queries that the product asks of them."""
