"""Put like answers next to each other. It takes seconds for a large class, so it runs in a process of its own."""

import os
import signal
from pathlib import Path

lazy from scipy.cluster.hierarchy import leaves_list, linkage
lazy from scipy.spatial.distance import squareform
lazy from sklearn.feature_extraction.text import TfidfVectorizer
lazy from sklearn.metrics.pairwise import cosine_distances

from autograder.attachments import PASTED
from autograder.store import autograded
from autograder.store.clean import as_typed

_LONGEST_TEXT = 3_000  # characters of an answer that count
_MOST_FOR_BEST_ORDER = 1_500  # distinct answers; the time that it takes grows with their cube


def stay_in_the_background() -> None:
    """Marking comes first. Ctrl+C, which reaches every process of a terminal, is for the desk to deal with."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(19)


def read_and_order(notebooks: dict[str, Path], grade_ids: list[str]) -> dict[str, dict[str, str]]:
    """By nbgrader id, the text of each student's answer, with the students in the order to mark them."""
    texts: dict[str, dict[str, str]] = {grade_id: {} for grade_id in grade_ids}
    for student, path in notebooks.items():
        work = autograded.work_by_question(autograded.read_cells(path) or [])
        for grade_id in grade_ids:
            text = PASTED.sub("", as_typed(" ".join(cell["source"] for cell in work.get(grade_id, []))))
            texts[grade_id][student] = " ".join(text.split())[:_LONGEST_TEXT]
    return {grade_id: in_like_order(answers) for grade_id, answers in texts.items()}


def in_like_order(answers: dict[str, str]) -> dict[str, str]:
    """Cluster by the TF-IDF of short runs of letters, which forgives spelling, and read off the leaves."""
    distinct = sorted(set(answers.values()))
    if len(distinct) > 2:
        vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True).fit_transform(distinct)
        distances = squareform(cosine_distances(vectors), checks=False)
        tree = linkage(distances, "average", optimal_ordering=len(distinct) <= _MOST_FOR_BEST_ORDER)
        distinct = [distinct[leaf] for leaf in leaves_list(tree)]
    places = {text: place for place, text in enumerate(distinct)}
    return dict(sorted(answers.items(), key=lambda answer: places[answer[1]]))
