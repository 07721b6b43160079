"""Read what releases 0.1.0 and 0.2.0 stored. Nothing outside this folder knows those formats."""
