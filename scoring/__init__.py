"""Counts, scores, leaderboards and exports."""
