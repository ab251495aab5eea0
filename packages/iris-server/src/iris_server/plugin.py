"""The plugin through which the server adds its commands."""
