"""Plain data that the stages pass on."""
