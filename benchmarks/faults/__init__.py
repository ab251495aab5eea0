"""Break a running Iris in each way that it promises to survive."""
