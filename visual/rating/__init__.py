"""The rating task.

An item's data holds the `glyph`, its `sign` and that sign's `description`, the `references` on show, the glyph's
`picture`, and `heatmaps`: for each condition a `picture`, and its `match` with the diagnostic parts. A lease's secret
holds the `sides`. An answer holds `ratings` by condition, the `sides`, and a `preference` from -2 to 2 that is
positive for the first side. A right answer holds a range of `ratings` for each condition, and the `better` one.
"""

KIND = "rating"
SCALE = range(1, 8)
PREFERENCES = range(-2, 3)
