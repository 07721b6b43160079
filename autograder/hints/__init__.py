"""Why an answer is wrong, and the small change that would repair it. A repair earns part of the points."""
