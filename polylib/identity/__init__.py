"""One id and one readable repeat unit for each polymer."""
