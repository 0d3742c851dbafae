"""Where stored files are kept."""
