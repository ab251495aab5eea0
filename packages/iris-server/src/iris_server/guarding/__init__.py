"""What the guard's hook and its proxy share: settings by folder, permits, and self-defence."""
