"""Groups and links, matched on the endless chain."""
