"""The reports of `iris check`, one module for each format."""
