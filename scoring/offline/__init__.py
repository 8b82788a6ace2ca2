"""Scoring files with no server or database: `blockmark score` and `scoring.score`."""
