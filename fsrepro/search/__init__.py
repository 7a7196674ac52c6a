"""Selectors that search with a model."""
