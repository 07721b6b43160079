"""The two paths that courses name, in nbgrader_config.py and in marking files."""
