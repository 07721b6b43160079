"""Before any grading: from the instructor's source to the masters, the key, the student notebook and the handout."""
