"""Feature sets: numbers that describe a polymer."""
