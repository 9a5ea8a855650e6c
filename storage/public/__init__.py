"""The public data sets, and the built-in models' labels from them."""
