"""What pages and REST calls share: guards, refusals, and the form of answers."""
