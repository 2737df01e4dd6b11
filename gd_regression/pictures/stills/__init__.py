"""The figures of fit and sweep."""
