"""From a notebook's outputs to points."""
