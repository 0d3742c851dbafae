"""The glyph map: glyphs laid out so that those which look alike lie together."""
