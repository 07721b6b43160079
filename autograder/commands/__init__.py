"""The steps of each command. The terminal and the desk both call these, and nothing here prints."""
