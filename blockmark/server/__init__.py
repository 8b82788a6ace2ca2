"""The web server, and what happens to every request."""
