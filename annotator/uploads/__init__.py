"""Taking in images, ground truth, counts and detections."""
