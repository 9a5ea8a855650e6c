"""Candidate libraries, built from blocks or from monomers."""
