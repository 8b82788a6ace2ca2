"""Ground truth and given counts: loading them from files, and editing one image's outlines."""
