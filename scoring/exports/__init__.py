"""Results, verdicts and outlines as files."""
