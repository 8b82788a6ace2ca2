"""A site's files, in a folder or bucket that other sites may be using too."""
