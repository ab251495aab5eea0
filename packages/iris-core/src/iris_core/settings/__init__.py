"""What the user configured, in the home folder and the project file."""
