"""Why an answer is wrong, and the change that would repair it. Nothing here moves a score."""
