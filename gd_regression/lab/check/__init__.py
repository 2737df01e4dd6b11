"""Test a user's part against what it claims."""
