"""Datasets, their features, and the few rows that stand in for all of them."""
