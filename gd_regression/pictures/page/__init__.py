"""The one-file interactive report."""
