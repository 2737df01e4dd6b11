"""Where things go on a figure: the grid of panels, axes, the legend and text."""
