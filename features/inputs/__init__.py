"""The models' inputs, all expanded from `Positions`."""
