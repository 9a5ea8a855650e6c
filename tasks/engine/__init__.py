"""Prefect and Dask: starting them, and handing them work. Nothing here knows of polymers."""
