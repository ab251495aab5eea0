"""Find an answer's citations, get their sources, and pick the passages that bear on each."""
