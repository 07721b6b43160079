"""What the commands print. Each one ends by saying what to do next."""
