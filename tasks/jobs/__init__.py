"""What a Dask worker does with one chunk or shard. Nothing here imports Prefect."""
