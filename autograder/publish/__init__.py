"""Write the results folder from the gradebook and the records. It runs no student code."""
