"""The packs `completeness`, `relevance` and `cost`."""
