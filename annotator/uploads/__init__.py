"""Getting things into a dataset: images, ground truth, counts and submissions."""
