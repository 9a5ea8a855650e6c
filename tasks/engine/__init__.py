"""Prefect and Dask: starting them, and handing them work."""
