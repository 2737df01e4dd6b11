"""The minimum of logistic loss, its statistics, and the classes that have none."""
