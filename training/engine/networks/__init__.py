"""The architectures that a recipe can name."""
