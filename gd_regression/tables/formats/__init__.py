"""From bytes and frames to cells, and back to CSV."""
