"""The method of Chen et al. (2020): a selection of columns, and an RBF Gaussian process."""
