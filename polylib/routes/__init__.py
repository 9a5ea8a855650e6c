"""From a repeat unit back to its monomers."""
