"""Find the student's notebook among their files, and rebuild their work on the master notebook."""
