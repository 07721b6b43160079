"""From facts to a grade and its status. Nothing here reads or writes anything."""
