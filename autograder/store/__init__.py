"""Keep each result, in nbgrader's gradebook and folders and in a record of our own, safely against a kill."""
