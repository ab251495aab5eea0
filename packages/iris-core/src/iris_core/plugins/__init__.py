"""The hooks that packs implement, and their loader."""
