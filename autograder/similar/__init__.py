"""Look-alikes: pairs of students who share something that is rare in their class. It is evidence for a person."""
