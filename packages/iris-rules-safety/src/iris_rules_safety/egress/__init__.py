"""Follow a secret from where the agent got it to where it left."""
