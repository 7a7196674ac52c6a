from fsrepro.papers.readings import firmness, judge_readings
from fsrepro.papers.verdicts import Claim


def judged(holds, questions, cheaper=None, lead=lambda **_: 0):
    def judge(**settings):
        words = {"paper": "", "ours": "", "tolerance": ""}
        return [Claim.check("it", **words, holds=holds(**settings), lead=lead(**settings))]

    return judge_readings(judge, {"a": 0, "b": 0, "repeats": 10}, questions, cheaper)


def test_one_change_at_a_time_and_the_first_reading_decides():
    readings = judged(lambda b, **_: b == 2, {"a": [0, 1], "b": [0, 1, 2], "elsewhere": [0, 1]})
    assert [r.name for r in readings] == ["first", "a = 1", "b = 1", "b = 2", "most favourable"]
    assert [r.verdict == "reproduced" for r in readings] == [False, False, False, True, True]
    assert firmness(readings) == "depends on: b"


def test_a_few_combinations_are_all_tried():
    readings = judged(lambda a, b, **_: a == b == 1, {"a": [0, 1], "b": [0, 1]})
    assert readings[-1].changes == {"a": 1, "b": 1}
    assert firmness(readings) == "depends on: a + b, together"


def test_of_many_combinations_each_question_takes_its_best_answer():
    questions = {"a": range(4), "b": range(4)}
    readings = judged(lambda **_: False, questions, lead=lambda a, b, **_: b - abs(a - 2))
    assert readings[-1].changes == {"a": 2, "b": 3}
    assert firmness(readings) == "under all 8 readings"


def test_a_change_that_comes_from_fewer_repeats_is_not_blamed_on_a_reading():
    readings = judged(lambda repeats, **_: repeats == 10, {"a": [0, 1]}, {"repeats": 3})
    assert readings[0].verdict == "reproduced"
    assert firmness(readings) == "depends on: the size of the run"


def test_with_no_open_question_there_is_one_reading():
    assert firmness(judged(lambda **_: True, {})) == "one reading"
