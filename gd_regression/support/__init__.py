"""Plumbing that the rest shares: errors, parts, display tables, files and progress."""
