"""Worker processes, here or on a Dask cluster, and the jobs that they do."""
