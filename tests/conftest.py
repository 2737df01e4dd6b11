import gc


def pytest_collection_finish():
    """The libraries and the tests themselves live to the end, so the hunt for garbage need not go through them."""
    gc.freeze()
    gc.set_threshold(50_000)
