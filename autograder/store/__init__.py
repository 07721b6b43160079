"""The course's record, and the view of it that nbgrader gets."""
