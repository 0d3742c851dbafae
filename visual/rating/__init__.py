"""The rating task.

A condition is one run explained by one method. An item sets two conditions against each other on one glyph. Its data
holds the `glyph`, its `sign` and that sign's `description`, the `references` on show, the glyph's `picture`, and
`heatmaps`: for each condition a `picture`, the stored `heatmap`, and the `match` that simulated raters answer from.

A lease's secret holds the `sides`, and the `parts` of the task that are asked. An answer holds the `sides`, and as far
as they were asked `ratings` by condition and a `preference` from -2 to 2 that is positive for the first side.

A right answer holds a `pair` of conditions, a range of `ratings` for each, a range of `votes` for the first, and a
`lesson` for the quiz.
"""

KIND = "rating"

ALONE, TOGETHER, BOTH = "alone", "together", "both"
PARTS = {
    BOTH: "Rate each heatmap alone, then compare the two",
    ALONE: "Only rate each heatmap alone",
    TOGETHER: "Only compare them side by side",
}
