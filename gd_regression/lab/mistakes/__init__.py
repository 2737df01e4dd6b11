"""What is wrong with a learner's own loop. Start with `mistake.py`, then the files whose names begin `in_`."""
