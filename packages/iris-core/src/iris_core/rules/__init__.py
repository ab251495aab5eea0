"""The class that rules extend, their settings, and the set of rules in force."""
