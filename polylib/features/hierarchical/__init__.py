"""The three-level fingerprint of Chen et al. (2020), on the periodic graph."""
