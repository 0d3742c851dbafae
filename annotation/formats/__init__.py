"""Other tools' files, read into one neutral record and written from it. Nothing here imports Django."""
