"""Reading text without losing track of where each character came from."""
