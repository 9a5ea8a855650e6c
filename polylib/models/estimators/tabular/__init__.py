"""Ridge, forests and boosted trees, which see a plain matrix."""
