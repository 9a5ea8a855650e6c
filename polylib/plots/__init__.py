"""Figures, structure drawings and HTML pages."""
