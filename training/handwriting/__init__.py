"""Datasets, runs and transcriptions of running text."""
