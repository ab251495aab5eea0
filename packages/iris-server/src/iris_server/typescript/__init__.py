"""All that Iris knows of the TypeScript Iris: its flags, settings and database."""
