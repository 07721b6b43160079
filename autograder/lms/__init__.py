"""One module per learning management system, which owns both its download and its upload."""
