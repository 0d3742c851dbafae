"""Recognising lines and paragraphs of handwriting (Schall et al., 2018)."""
