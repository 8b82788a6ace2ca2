"""Checks on attention: suggestions that are wrong on purpose.

`making` builds one from a sure text, `planting` decides which tasks get one, and `grading` marks the answers.
"""
