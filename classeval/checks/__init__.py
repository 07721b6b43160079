"""How answers are checked: shared by the lessons' exercises, the homework's visible checks and the instructor's judge."""
