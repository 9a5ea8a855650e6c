"""The default estimator: a Gaussian process that learns its own kernel and its own target transform."""
