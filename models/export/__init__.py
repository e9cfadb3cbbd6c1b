"""From trained models to a bundle."""
