"""A learning-rate laboratory."""
