"""The version that all five packages share."""

VERSION = "0.2.0"
