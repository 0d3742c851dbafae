"""Other tools' files, read into one neutral record. Nothing here imports Django."""
