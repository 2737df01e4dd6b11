"""This package, live in a browser. `runtime` and `page` build the file; the rest runs inside it, on NumPy alone."""
