"""Turn what a test cell left behind into points, in the grader's process."""
