"""The declarative rule types, as ordinary rules, and `custom-rules.json`."""
