import json

import pytest
from conftest import needs_pins

from tokstudy.tasks import generators
from tokstudy.tasks.catalogue import descriptions, load_tasks
from tokstudy.tasks.task import credit

OWN = """
mine:
  family: reasoning
  files: {en: rows.%s}
  context: "{question} "
  choices: ["{a}", "{b}"]
  answer: right
"""


def own_task(folder, suffix, content, description=OWN):
    (folder / f"rows.{suffix}").write_bytes(content.encode())
    (folder / "tasks.yml").write_text(description % suffix)
    return load_tasks("en", own_file=folder / "tasks.yml", names=["mine"])["mine"]


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("csv", "question,a,b,right\nIce is {0},NA,cold,1\n"),
        ("csv", "\ufeffQuestion;A;B;Right\r\nIce is {0};NA;cold;1\r\n;;;\r\n"),
        ("jsonl", json.dumps({"question": "Ice is {0}", "a": "NA", "b": "cold", "right": 1}) + "\n\n"),
    ],
)
def test_a_task_is_a_few_lines_and_a_table(tmp_path, suffix, content):
    [item] = own_task(tmp_path, suffix, content).items
    assert (item.requests, item.answer) == ((("Ice is {0} ", "NA"), ("Ice is {0} ", "cold")), 1)


@pytest.mark.parametrize(
    ("content", "description", "message"),
    [
        ("question,a,b,right\nq,x,y,2\n", OWN, "rows.csv, row 1: the answer is 2"),
        ("question,a,b,right\nq,x,,0\n", OWN, "rows.csv, row 1: a choice is empty"),
        ("query,a,b,right\nq,x,y,1\n", OWN, "rows.csv, row 1: no column 'question', only: query"),
        ("question,a,b,right\n", OWN, "rows.csv has no rows"),
        ("", OWN.replace("reasoning", "logic"), "tasks.yml, under mine: family"),
    ],
)
def test_a_bad_task_names_its_file_and_the_cause(tmp_path, content, description, message):
    with pytest.raises(ValueError, match=message):
        own_task(tmp_path, "csv", content, description)


def test_a_tie_is_a_guess():
    assert [credit(values, 0) for values in ([2, 1], [1, 2], [1, 1], [3, 3, 3, 0], [0, 3, 3])] == [
        1,
        0,
        1 / 2,
        1 / 3,
        0,
    ]


@needs_pins
@pytest.mark.parametrize(
    ("language", "name", "n_items", "chance", "shortest"),
    [
        ("en", "multiblimp", 770, 0.5, 0.28),
        ("tr", "multiblimp", 1742, 0.5, 0.69),
        ("en", "arc_easy", 2376, 0.25, None),
        ("en", "wsc273", 273, 0.5, None),
        ("fa", "bmlama", 3070 - 34, 0.109, None),
        ("fa", "parsinlu_entailment", 1673, 0.333, None),
        ("zh", "zhoblimp", 118 * 300, 0.5, None),
        ("am", "sib200", 701 + 99 + 204, 0.25, None),
        ("sr", "copa", 1000, 0.5, None),
    ],
)
def test_the_published_tasks_have_their_known_sizes(language, name, n_items, chance, shortest):
    task = load_tasks(language, names=[name])[name]
    assert (len(task.items), task.chance) == (n_items, pytest.approx(chance, abs=0.002))
    assert shortest is None or task.shortest_is_right().mean() == pytest.approx(shortest, abs=0.005)


@needs_pins
def test_the_quirks_of_the_sources():
    def items(language, name):
        return load_tasks(language, names=[name])[name].items

    assert [item.requests[0][0].endswith("เพราะ") for item in items("th", "copa")].count(True) in range(280, 321)
    assert {item.answer for item in items("hu", "copa")} == {0, 1}
    assert items("en", "zorro")[0].requests[0][1] == " look at this purple thing ."
    assert items("en", "bmlama")[0][1:3] == (
        (("", "Michelangelo died in Venice."), ("", "Michelangelo died in Rome.")),
        1,
    )


@needs_pins
def test_a_sample_is_fixed_and_bounded_in_continuations():
    first, again = (load_tasks("fi", n_items=100) for _ in range(2))
    assert first == again
    assert len(first["agreement"].items) == 100
    assert 150 < sum(len(item.requests) for item in first["bmlama"].items) < 250
    assert {name for name, task in first.items() if task.is_generated} == {"agreement", "misspelling", "spelling_out"}


def test_agreement_turns_the_verb_and_keeps_both_numbers_equally(tmp_path):
    def sentence(subject, verb, number, joined=False):
        lines = [
            f"# text = {subject} {verb}.",
            f"1\t{subject}\tdog\tNOUN\t_\tNumber={number}\t2\tnsubj\t_\t_",
            f"2\t{verb}\tbark\tVERB\t_\tNumber={number}|Person=3\t0\troot\t_\t_",
            f"3\t.\t.\tPUNCT\t_\t_\t{'1' if joined else '2'}\t{'conj' if joined else 'punct'}\t_\t_",
        ]
        return "\n".join(lines) + "\n\n"

    sentences = [
        ("Cats", "bark", "Plur", True),
        ("Rex", "barks", "Sing"),
        ("Tom", "barks", "Sing"),
        ("Dogs", "bark", "Plur"),
    ]
    (tmp_path / "t.conllu").write_text("".join(sentence(*parts) for parts in sentences))
    assert list(generators.agreement([tmp_path / "t.conllu"], "en")) == [
        {"good": "Rex barks.", "bad": "Rex bark."},
        {"good": "Dogs bark.", "bad": "Dogs barks."},
    ]


def test_generated_pairs_differ_but_not_in_length(unseen):
    tasks = load_tasks("en", unseen, pinned_data=False)
    assert set(tasks) == {name for name, about in descriptions().items() if about.source in ("text", "words")}
    for task in tasks.values():
        assert len(task.items) > 20
        assert all(good != bad for good, bad in (item.requests for item in task.items))
        assert set(task.shortest_is_right()) == {0.5}


def test_a_misspelling_is_no_word_and_keeps_marks_on_their_letters():
    rows = list(generators.misspelling(["aaaaab", "aaaaba", "กิน"]))
    assert rows == [{"word": "aaaaba", "misspelled": "aaabaa"}, {"word": "กิน", "misspelled": "นกิ"}]
