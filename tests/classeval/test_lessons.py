"""nbval checks the lessons' outputs. These tests check the prose against those outputs, and against the answer keys."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import classeval as ce
from classeval.exercises import CAPTIONS, EXERCISES, MYSTERY_POINTS, mystery_predictors, ten_days
from classeval.exercises.cases import sunshine_days
from classeval.exercises.questions import Choice

FOLDER = Path(__file__).resolve().parents[2] / "notebooks"
LESSONS = {int(path.name[:2]): path for path in sorted(FOLDER.glob("0*.ipynb"))}
each_lesson = pytest.mark.parametrize("lesson", range(1, 6))

# The homework's feedback sends students to these.
HEADINGS = {
    1: [
        "From probability to prediction",
        "The confusion matrix",
        "Accuracy, sensitivity and specificity",
        "The no-information rate",
    ],
    2: ["Probabilities by class", "Choosing a threshold"],
    3: ["Building the curve", "Comparing curves", "Dataset shift"],
    4: ["AUC as ordered pairs"],
    5: ["In-sample against new data", "k-fold by hand", "LASSO", "Best and one-standard-error penalties"],
}
NUMBER = re.compile(r"(?<![\w.])(?<!Exercise )(?<!version )(\d+(?:,\d{3})*(?:\.\d+)?)(%?)")


def cells(lesson):
    return nbformat.read(LESSONS[lesson], as_version=4).cells


def is_exercise(cell):
    return "exercise" in cell.metadata.get("tags", [])


def prompt(number):
    (source,) = [cell.source for cell in cells(int(number[0])) if cell.source.startswith(f"### Exercise {number}:")]
    return source


def table_in(text):
    """A Markdown table's rows, by their first cell."""
    rows = [[cell.strip(" *") for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("| ")]
    return {row[0]: row[1:] for row in rows}


def numbers_in(text):
    return [float(digits.replace(",", "")) for digits, _ in NUMBER.findall(text)]


@each_lesson
def test_a_lesson_has_goals_its_headings_and_a_recap(lesson):
    prose = "\n".join(cell.source for cell in cells(lesson) if cell.cell_type == "markdown")
    assert "By the end you can" in cells(lesson)[0].source
    assert {*HEADINGS[lesson], "Recap"} <= set(re.findall("^## (.+)$", prose, re.MULTILINE))
    assert all((FOLDER / target).exists() for target in re.findall(r"\]\((.+?)\)", prose))


@each_lesson
def test_a_lesson_is_saved_fully_run_with_every_picture_described(lesson):
    code = [cell for cell in cells(lesson) if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))  # nbval skips an unrun cell
    outputs = [output for cell in code for output in cell.outputs]
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert pictures and all(picture.metadata["image/png"]["alt"] for picture in pictures)
    assert LESSONS[lesson].stat().st_size < 600_000


@each_lesson
def test_the_answer_to_a_guess_is_folded_away(lesson):
    for cell, following, below in zip(cells(lesson), cells(lesson)[1:], cells(lesson)[2:], strict=False):
        if "**Guess first.**" in cell.source:
            assert following.cell_type == "code"
            assert "show_figure" not in following.source or "CAPTIONS[" in following.source
            assert below.source.startswith("<details>") and "\n#" not in below.source.partition("</details>")[0]


def test_the_lessons_use_standard_terms_and_the_glossary_has_them():
    everything = " ".join(cell.source for lesson in range(1, 6) for cell in cells(lesson)).lower()
    glossary = nbformat.read(FOLDER / "glossary.ipynb", 4).cells[0].source
    assert not re.findall(
        r"\b(?:lecture|example \d|future days|charge|hopeful|deal|luck|wins|right calls?)\b", everything
    )
    entries = re.findall(r"(?m)^- \*\*(.+?)\*\* \(lesson (\d)\)", glossary)
    assert len(entries) == glossary.count("\n- ") > 40
    for term, lesson in entries:
        taught = " ".join(cell.source for cell in cells(int(lesson))).lower()
        assert term.lower().removesuffix(" folds").removesuffix(" rule") in taught, term


def worked_out_in_prose(lesson):
    """Figures that a lesson reads off a picture or works out in a sentence, so that no output holds them."""
    days = sunshine_days()
    truth, score = days["RainTomorrow"], days["probability"]
    if lesson == 1:
        return [ce.ConfusionMatrix(tp=602, fp=324, fn=588, tn=3108).total]
    if lesson == 2:
        return [ce.roc_curve(truth, score, event="Yes").best_threshold(cost_fp=1, cost_fn=4)]
    if lesson == 3:
        tables = [ce.confusion_matrix(truth, score, event="Yes", threshold=c) for c in MYSTERY_POINTS.values()]
        return [rate for table in tables for rate in (table.false_positive_rate, table.sensitivity)]
    if lesson == 4:
        return [ce.roc_auc(truth, days["Sunshine"], event="Yes"), *ten_days()["probability"]]
    (results,) = [cell.outputs[0].data["text/plain"] for cell in cells(5) if cell.source.startswith("lasso.results")]
    _, _, mean, std_err, _ = max(map(numbers_in, results.splitlines()[1:]), key=lambda row: row[2])
    return [mean - std_err]


@each_lesson
def test_every_precise_number_in_prose_or_a_caption_was_computed(lesson):
    computed, prose = [*worked_out_in_prose(lesson)], []
    for cell in cells(lesson):
        if cell.cell_type == "markdown":
            prose += [] if is_exercise(cell) else [cell.source]
            continue
        code, _, caption = cell.source.partition("ce.show_figure(")
        prose.append(CAPTIONS[caption.split('"')[1]] if "CAPTIONS" in caption else caption)
        computed += numbers_in(code)
        if not caption and ".check(" not in code and "practice_problem" not in code:
            computed += numbers_in(" ".join(output.get("text") or output.data["text/plain"] for output in cell.outputs))
    quoted = NUMBER.findall(" ".join(prose))
    precise = [(digits.replace(",", ""), percent) for digits, percent in quoted if len(digits) >= 3]
    assert precise
    for digits, percent in precise:
        margin = 0.5001 * 10 ** -len(digits.partition(".")[2])
        distances = np.abs(np.array(computed) * (100 if percent else 1) - float(digits))
        assert distances.min() <= margin, f"Nothing in lesson {lesson} computes {digits}{percent}"


@pytest.mark.parametrize("number", EXERCISES)
def test_each_exercise_is_asked_and_then_checked_with_the_keys_names_and_letters(number):
    sources = [cell.source for cell in cells(int(number[0]))]
    check, questions = sources[sources.index(prompt(number)) + 1], ce.exercise(number).questions
    assert re.findall(r"(\w+)=", check.partition(f'ce.exercise("{number}").check(')[2]) == list(questions)
    letters = {letter for one in questions.values() if isinstance(one, Choice) for letter in one.options}
    in_a_figure = {"3.3": set(MYSTERY_POINTS), "4.3": set(mystery_predictors()[1])}.get(number, set())
    assert set(re.findall(r"\*\*([A-Z])\.\*\*", prompt(number))) | in_a_figure == letters


def test_lesson_1s_exercises_can_be_solved_from_their_prompts():
    assert r"\ge 0.3" in prompt("1.1") and ce.exercise("1.1").check(umbrella_days=7, source_of_c="C").right
    table = table_in(prompt("1.3"))
    assert table[""] == ["Predicted rain", "Predicted dry"]
    tp, fn, fp, tn = map(int, table["Truly rainy"] + table["Truly dry"])
    rates = {"accuracy": (tp + tn) / (tp + fn + fp + tn), "sensitivity": tp / (tp + fn), "specificity": tn / (tn + fp)}
    assert ce.exercise("1.3").check(**rates).right
    intercept, drop, threshold = numbers_in(prompt("1.4"))
    assert ce.exercise("1.4").check(hours=(intercept - np.log(threshold / (1 - threshold))) / drop, side="A").right
    table = table_in(prompt("1.5"))
    counts = np.array([table["Predicted dry"], table["Predicted rain"]], dtype=int)
    assert counts.trace() < counts.sum(axis=0).max()
    assert ce.exercise("1.5").check(no_information_rate=counts.sum(axis=0).max() / counts.sum(), verdict="B").right


def test_lesson_2s_exercises_and_claims_hold_on_the_data():
    days = sunshine_days()
    rainy, dry = (days["probability"][days["RainTomorrow"] == label] for label in ("Yes", "No"))
    at_the_edges = {
        "sensitivity": (rainy >= rainy.quantile(0.25)).mean(),
        "specificity": (dry < dry.quantile(0.25)).mean(),
    }
    assert ce.exercise("2.1").check(**at_the_edges).right
    threshold = np.floor(100 * rainy.quantile(0.1, interpolation="lower")) / 100
    assert ce.exercise("2.3").check(threshold=threshold, specificity=(dry < threshold).mean()).right
    curve = ce.roc_curve(days["RainTomorrow"], days["probability"], event="Yes")
    assert np.minimum(curve.sensitivity, curve.specificity).max() < 0.8
    cost_fp, cost_fn, _, fp, fn, _ = numbers_in(prompt("2.5"))
    assert (
        ce.exercise("2.5").check(total_cost=cost_fp * fp + cost_fn * fn, threshold=cost_fp / (cost_fp + cost_fn)).right
    )


def test_the_thirteen_days_can_be_solved_from_their_prompts():
    assert table_in(prompt("3.1")) == table_in(prompt("4.1"))
    rainy, dry = (np.array(numbers_in(table_in(prompt("3.1"))[row][0])) for row in ("Rainy", "Dry"))
    c = numbers_in(prompt("3.1"))[-1]
    assert ce.exercise("3.1").check(x=(dry >= c).mean(), y=(rainy >= c).mean(), points=len({*rainy, *dry}) + 1).right
    assert ce.exercise("4.1").check(auc=roc_auc_score([1] * len(rainy) + [0] * len(dry), [*rainy, *dry])).right


def test_the_tables_worked_by_hand_match_the_ten_days():
    rainy, dry = (ten_days().query(f"rain == '{label}'")["probability"] for label in ("Yes", "No"))
    (walk,) = [table_in(cell.source) for cell in cells(3) if "| Newly flagged |" in cell.source]
    for threshold, (_, fp, tp, point, _) in list(walk.items())[2:]:
        assert (int(fp), int(tp)) == ((dry >= float(threshold)).sum(), (rainy >= float(threshold)).sum())
        assert point == f"({fp}/{len(dry)}, {tp}/{len(rainy)})"
    (pairs,) = [table_in(cell.source) for cell in cells(4) if "| Dry days below it |" in cell.source]
    for score in rainy:
        assert pairs[str(score)][:2] == [str((score > dry).sum()), str((score == dry).sum())]


def test_lesson_3s_curves_dominate_and_cross_as_it_says():
    names = {"A": "Sunshine", "B": "Afternoon", "C": "Morning"}
    assert all(f"**{letter}.** {name}" in prompt("3.5") for letter, name in names.items())
    variables = {"ce": ce, "sydney": ce.load_data("sydney")}
    exec(*(cell.source for cell in cells(3) if cell.source.startswith("formulas =")), variables)
    heights = pd.DataFrame(index=np.arange(1001) / 1000)
    for letter, name in names.items():
        curve = variables["curves"][name]
        heights[letter] = np.interp(heights.index, curve.false_positive_rate, curve.sensitivity)
    assert (heights["A"] >= heights["C"]).all() and (heights["A"] >= heights["B"]).loc[0.2:].all()
    assert ce.exercise("3.5").check(festival=heights.loc[0.02].idxmax(), roofer=(heights >= 0.9).sum().idxmax()).right
    assert ce.exercise("3.3").check(low_threshold="B", hates_rain="B", minds_both_equally="A").right


def test_lesson_4s_exercises_can_be_solved_from_what_it_shows():
    days, curves = mystery_predictors()
    aucs = {name: roc_auc_score(days["rain"] == "Yes", days[name]) for name in ("x1", "x2", "x3")}
    assert list(aucs.values()) == pytest.approx([0.95, 0.5, 1], abs=0.005) and curves["A"].auc == 1
    letters = {name: letter for name in aucs for letter in curves if np.isclose(curves[letter].auc, aucs[name])}
    assert ce.exercise("4.3").check(**letters, if_perfect="D").right
    rainy, dry, u = numbers_in(prompt("4.2"))
    assert ce.exercise("4.2").check(auc=u / (rainy * dry), meaning="C").right
    assert ce.exercise("4.4").check(reversed_auc=1 - numbers_in(prompt("4.4"))[0], likely_cause="B").right


def test_lesson_5s_exercises_can_be_solved_from_their_prompts():
    tp, fn, _ = np.array([table_in(prompt("5.2"))[fold] for fold in "123"], dtype=float).T
    assert ce.exercise("5.2").check(sensitivity=(tp / (tp + fn)).mean(), pooled=tp.sum() / (tp + fn).sum()).right
    penalty, mean, std_err = np.array(list(table_in(prompt("5.4")).values()), dtype=float)
    best = mean.argmax()
    assert ce.exercise("5.4").check(best=penalty[best], one_se=penalty[mean >= mean[best] - std_err[best]].max()).right
