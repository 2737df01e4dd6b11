"""Time gd-regression beside its peers: `make bench`, or `make bench ONLY=huber` for some of the jobs."""
