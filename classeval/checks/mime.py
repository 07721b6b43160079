"""The grader reads this file too, without loading the package."""

REPORT_TYPE = "application/vnd.classeval.report+json"
