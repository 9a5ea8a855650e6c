"""The analyses of Chen et al. (2020), for any property that was measured at several frequencies."""
