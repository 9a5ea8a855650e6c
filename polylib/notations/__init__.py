"""The ways in which people write a polymer."""
