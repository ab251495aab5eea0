"""The version that all five packages share."""

VERSION = "0.1.0"
