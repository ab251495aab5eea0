"""The hook that editors run before each call, and the process that keeps its sessions warm."""
