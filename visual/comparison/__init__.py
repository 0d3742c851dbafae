"""The statistics of a rating study. Plain Python: arrays in, frozen dataclasses out."""
