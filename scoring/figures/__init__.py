"""The qualitative figure of a paper: images in rows, methods in columns, and blocks by their verdicts."""
