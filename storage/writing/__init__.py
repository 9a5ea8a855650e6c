"""Files that users ask for."""
