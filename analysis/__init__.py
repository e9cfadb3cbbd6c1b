"""What a game or a position teaches: review, reasons, advice, coach and compare."""
