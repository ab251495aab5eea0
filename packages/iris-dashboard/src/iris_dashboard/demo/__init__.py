"""`iris demo`, and its sample traces."""
