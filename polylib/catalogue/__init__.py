"""Common monomers and polymers, by name."""
