"""Where a classifier looks: heatmaps and their overlays, on plain arrays and without Django."""
