"""Scores of what a dataset holds. Pages, the API and the commands all read them here."""
