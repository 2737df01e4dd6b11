"""Files, frames and dicts to typed columns. Knows no regression."""
