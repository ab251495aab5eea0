"""Ask a language model to judge, within a budget. Off until a provider is configured."""
