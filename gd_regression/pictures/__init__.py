"""Stills, animations and the web page."""
