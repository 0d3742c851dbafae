"""Glyph classifiers: preprocessing, networks, training and metrics, on plain arrays and without Django."""
