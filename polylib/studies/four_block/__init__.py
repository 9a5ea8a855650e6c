"""What in doi:10.3390/polym18182182 belongs to its own data: the screen, checks and published figures."""
