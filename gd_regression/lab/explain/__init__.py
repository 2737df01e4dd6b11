"""Updates worked out as on paper."""
