"""Show what a trace holds: secrets masked, and evidence marked where it stands."""
