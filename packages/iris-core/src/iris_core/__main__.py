"""`python -m iris_core` is the `iris` command."""

from .cli import main

if __name__ == "__main__":
    main()
