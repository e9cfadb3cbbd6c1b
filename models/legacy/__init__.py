"""What exporting a work folder of feature version 1, 2 or 3 needs. None of it is trained."""
