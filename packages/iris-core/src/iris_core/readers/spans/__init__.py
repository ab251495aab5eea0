"""OpenTelemetry spans, in the GenAI, OpenInference and Vercel AI conventions, as traces."""
