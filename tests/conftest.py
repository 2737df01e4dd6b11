import gc

# The libraries' many objects live to the end, and the usual hunt for garbage would go through them again and again.
gc.set_threshold(50_000)
