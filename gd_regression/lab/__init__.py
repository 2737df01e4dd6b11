"""Experiments: choose rates, train many runs, and judge them."""
