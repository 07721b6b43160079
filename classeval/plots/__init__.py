"""The course's pictures. Each takes `ax=`, returns the Axes, and leaves matplotlib's global settings alone."""
