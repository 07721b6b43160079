"""What must wait for a person."""
