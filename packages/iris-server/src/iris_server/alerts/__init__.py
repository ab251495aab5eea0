"""Tell a webhook what went wrong: decide what is worth a message, queue it, and send it."""
