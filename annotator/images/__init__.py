"""Pictures: decoding them, storing their files, adding them to a dataset and serving them."""
