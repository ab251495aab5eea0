"""`Trace`, `Evaluation` and their parts: the only definition of the wire format."""
