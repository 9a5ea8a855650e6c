"""Imported once by the process that local workers are forked from, so that they share its start-up."""

import gc

import distributed  # noqa: F401

from polylib.tasks.jobs import estimates, guard, identities, verdicts  # noqa: F401

guard.load_kernels()
gc.freeze()
