"""The compiled driver, for runs so long that NumPy's cost per step outweighs compiling."""
