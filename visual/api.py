"""Heatmaps and rating campaigns in the API."""
