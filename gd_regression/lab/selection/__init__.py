"""Choosing a degree or a penalty by cross-validation."""
