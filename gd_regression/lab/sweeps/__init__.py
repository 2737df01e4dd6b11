"""Hundreds of rates at once: sweeps, maps, races and the range test."""
