"""Which rows are data, and which name the columns."""
