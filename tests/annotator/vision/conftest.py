from annotator import vision

collect_ignore_glob = [] if vision.is_installed() else ["test_*.py"]
