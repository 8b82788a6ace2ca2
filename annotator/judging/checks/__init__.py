"""Checks on attention: suggestions that are wrong on purpose.

`schedule` says when one is due, `making` builds it from a sure text, `planting` puts it into a task, and
`grading` marks the answer.
"""
