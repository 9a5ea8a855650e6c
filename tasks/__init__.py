"""One Prefect task a stage: paths in, chunks over Dask, paths out."""
