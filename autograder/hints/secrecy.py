"""After a stand-in, any value of the student's may be a copy of the key. So nothing that they see may quote one."""

from dataclasses import replace

from autograder.model.verdict import NOT_RIGHT, Verdict


def withhold_values(verdict: Verdict) -> None:
    """Take the student's values out of the findings, with any words that were made from them."""
    verdict.findings = [
        replace(one, own="", text=one.text.replace(one.from_value, "").strip() or NOT_RIGHT, from_value="")
        for one in verdict.findings
    ]
