"""The marking desk: a small web server on this machine, for marking one question at a time."""
