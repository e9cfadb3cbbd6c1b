"""`python -m machiyomi` is the `machiyomi` command."""

from machiyomi.pipeline.cli import main

if __name__ == "__main__":
    main()
