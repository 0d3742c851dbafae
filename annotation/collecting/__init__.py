"""The collection task of Thuon, Du and Zhang (2022): one person cuts glyphs and names them, and another checks.

An item's data holds `page`, `box` (a line, a block or the whole page) and `picture`. An answer, a result and a right
answer each hold `cuts`: a `box` in the page's pixels, the key of a `sign`, and its `code` at the time.
"""

KIND = "collection"
