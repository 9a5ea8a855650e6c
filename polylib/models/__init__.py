"""Estimators, ensembles, intervals and the applicability domain."""
