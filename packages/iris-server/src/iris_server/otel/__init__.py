"""OpenTelemetry's protocol: spans that arrive, and traces that are sent on to a collector."""
