"""From a zip or a folder to submissions, and from a student's files to notebooks."""
