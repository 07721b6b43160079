import re

import pytest
from sklearn.metrics import roc_auc_score

import classeval as ce

pytestmark = pytest.mark.filterwarnings("error")
SEEDS = range(160)


def event_of(problem):
    return re.search("The event is “(.+)”", problem.prompt)[1]


def test_confusion_problems_can_be_solved_from_their_labels_in_every_layout():
    layouts, events = set(), set()
    for seed in SEEDS:
        problem = ce.practice_problem("confusion", seed=seed)
        event, truth_in_rows = event_of(problem), problem.table.index[0].startswith("truly")
        table = problem.table if truth_in_rows else problem.table.T
        truly, tp, total = table.sum(axis=1), table.loc[f"truly {event}", f"predicted {event}"], table.sum().sum()
        tn = table.drop(index=f"truly {event}", columns=f"predicted {event}").iloc[0, 0]
        assert problem.check(
            accuracy=(tp + tn) / total,
            sensitivity=tp / truly[f"truly {event}"],
            specificity=tn / (total - truly[f"truly {event}"]),
            no_information_rate=truly.max() / total,
        ).right
        transposed = problem.check(sensitivity=tp / table[f"predicted {event}"].sum())
        assert "wrong way round" in transposed.verdicts["sensitivity"].message
        layouts.add((truth_in_rows, table.index[0].endswith(event), truly.idxmax().endswith(event)))
        events.add(event)
    assert len(layouts) == 8 and {"ill", "fraud", "spam"} <= events


def test_roc_problems_can_be_solved_from_their_table_and_always_test_the_tie():
    for seed in SEEDS:
        problem = ce.practice_problem("roc", seed=seed)
        score, is_event = problem.table.loc["score"].astype(float), problem.table.loc["truth"] == event_of(problem)
        threshold = float(re.search(r"threshold (\d\.\d+)", problem.prompt)[1])
        flagged = score >= threshold
        assert problem.check(
            x=flagged[~is_event].mean(), y=flagged[is_event].mean(), auc=roc_auc_score(is_event, score)
        ).right
        strict = problem.check(y=(score > threshold)[is_event].mean())
        assert "exactly on the threshold" in strict.verdicts["y"].message


@pytest.mark.parametrize("kind", ["confusion", "roc"])
def test_problems_differ_by_seed_and_can_be_drawn_again(kind):
    assert len({ce.practice_problem(kind, seed=seed).table.to_csv() for seed in range(20)}) == 20
    surprise = ce.practice_problem(kind)
    assert repr(ce.practice_problem(kind, seed=int(surprise.title.split()[-1]))) == repr(surprise)


def test_bad_input_is_explained():
    with pytest.raises(ce.ClassevalError, match="kind must be"):
        ce.practice_problem("lasso")
    with pytest.raises(ce.ClassevalError, match="seed must be a whole number"):
        ce.practice_problem(seed=0.5)


def test_most_tables_beat_the_no_information_rate():
    problems = [ce.practice_problem("confusion", seed=seed).questions for seed in SEEDS]
    beats = [one["accuracy"].right > one["no_information_rate"].right for one in problems]
    assert 0.75 < sum(beats) / len(beats) < 1


def test_lesson_3s_problem_can_be_finished_without_the_auc():
    problem = ce.practice_problem("point", seed=1)
    assert problem.check(x=problem.questions["x"].right, y=problem.questions["y"].right).right
