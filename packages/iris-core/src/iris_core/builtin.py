"""Core's own commands and readers, which come in by the same hooks as anyone's."""
