"""Search the polymers that some monomers make, without predicting them all."""
