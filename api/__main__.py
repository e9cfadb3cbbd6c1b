"""`python -m machiyomi` is the `machiyomi` command."""

from machiyomi.cli.main import main

if __name__ == "__main__":
    main()
