"""The outline task.

An item's data holds `page`, `box` (the block on that page), `picture`, and `targets`: each a `glyph`, its `sign`, the
`variants` on show as [id, picture], and the `namesakes` in view. An answer and a result hold one of `marks` for each
target. A right answer holds the index of its `target`, an `outline` and its `shape`.
"""

KIND = "outline"
