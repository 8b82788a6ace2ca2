"""`study.zip`: all that a dataset's scores rest on, for others to check and to build on."""
