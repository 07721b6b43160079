"""Keep the facts (attempts, results, marks and adjustments), and show them in nbgrader's gradebook and folders."""
