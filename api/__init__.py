"""The Python API, one module an operation."""
