"""The analyses of doi:10.3390/polym18182182, for its own data or for any table of one value a polymer."""
