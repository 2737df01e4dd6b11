"""What to tell the user about a run: its remedy, and the words for both."""
