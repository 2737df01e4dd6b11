"""Rows that a run is not trained on: cross-validation, early stopping, and what held-out rows say."""
