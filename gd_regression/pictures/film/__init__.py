"""From a scene to frames, and from frames to a file."""
