"""What release 0.1.0 stored and answered. `make.py` wrote `files/`, and later code must agree."""
