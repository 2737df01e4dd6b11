"""The lessons: one commented TOML config each."""
