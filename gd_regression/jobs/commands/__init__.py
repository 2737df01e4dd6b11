"""Each command as a function, with what it prints."""
