"""Recipes, and how candidates are judged by them."""
