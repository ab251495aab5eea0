"""Hold what cannot be undone against what the user gave up, and what the agent made."""
