"""polyscreen: screen polymer libraries for dielectrics."""

__version__ = "0.1.0"
