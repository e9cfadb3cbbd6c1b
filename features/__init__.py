"""What a seat sees becomes inputs; hidden tiles become labels; the table schemas."""
