"""Stage 6: write the results folder from the gradebook and the records. It runs no student code."""
