"""A paragraph on how the scores were made, and its references, to paste into a paper."""
