"""What is known without descending: the closed form, its statistics, curvature and other minima."""
