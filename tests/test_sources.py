"""Each source's reader, on a small file of its format."""

import bz2
import json

import pandas as pd
import pytest
from conftest import needs_pins
from hypothesis import given
from hypothesis import strategies as st

from tokstudy.metrics.pinned import pinned_gold, pinned_parallel
from tokstudy.tasks.catalogue import descriptions
from tokstudy.text import formats, sources
from tokstudy.text.pins import all_pins
from tokstudy.text.preparation import clean
from tokstudy.text.serbian import to_cyrillic, to_latin, without_look_alikes

LAW = {
    "title": "Закон о  рекама",
    "provisions": [
        {
            "title": "Члан 1.",
            "content": "Река je добро зa\nсве.*\n\n*7Службени гласник РС, број 95/2018 (Одлука УС)\n\n12,5",
        },
        {"title": "Члан 2.", "content": "Објављује се у „Службеном гласнику”."},
    ],
}
NOVEL = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Header</p></teiHeader><text><front><p>Front</p></front>
<body><div><head>One</head><p>A fo\xadlyó <hi>be</hi>fagyott
reggelre. <quote><l>Vers</l></quote></p><l>Sor</l></div></body></text></TEI>"""
WIKI = """<doc id="1" url="u" title="River">
River

A river (; ) is formula_1 water.<br>
It flows.
</doc>
<doc id="2" url="u" title="MediaWiki:Login">
MediaWiki:Login

Log in
</doc>
"""
SQUAD = {
    "data": [
        {"title": "A", "paragraphs": [{"context": "ا\u0653ب"}, {"context": "دو"}]},
        {"paragraphs": {"context": "ሰላም"}},
    ]
}
CHILDES = """utterance_order,transcript_id,gloss,type
10,7,a teddy_bear,declarative
9,7,what is it,self interruption question
1,8,xxx there,declarative
2,8,,declarative
3,8,NA,declarative
"""
CASES = [
    (
        formats.serbian_law,
        "a.json",
        json.dumps(LAW),
        {"закон о рекама": ["Река je добро за све.*", "Објављује се у „Службеном гласнику”."]},
    ),
    (
        formats.estonian_act,
        "a.md",
        '---\ntitle: "T"\n---\n# T\n\n(1<sup>2</sup>) **Jõgi**\xa0on *vesi*.\n| a |\n',
        {"a": ["(12) Jõgi on vesi."]},
    ),
    (formats.tei_novel, "a.xml", NOVEL, {"a": ["A folyó befagyott reggelre. Vers", "Sor"]}),
    (formats.web_pages, "a.txt", "one\nbr\ufffdken\ntwo\n\nthree\n", {"0": ["one", "two"], "1": ["three"]}),
    (
        formats.web_excerpts,
        "a.tsv",
        '"porn?\nempty/1"\ttext_show\n\t"a ""b"" cu\n..........\nlf d"\n\tNA\n',
        {"a/0": ['a "b"', "d"], "a/1": ["NA"]},
    ),
    (formats.plain_lines, "a.fas", "one\ntwo\n", {"a": ["one", "two"]}),
    (formats.wiki_articles, "wiki_00", WIKI, {"River": ["A river is water.", "It flows."]}),
    (
        formats.wiki_article,
        "sông.txt",
        "Lịch sử\nSông đóng băng ( ) vào mùa đông.\n",
        {"sông": ["Sông đóng băng vào mùa đông."]},
    ),
    (formats.squad_contexts, "a.json", json.dumps(SQUAD), {"A": ["آب", "دو"], "a/1": ["ሰላም"]}),
    (formats.childes_transcripts, "a.csv", CHILDES, {"7": ["what is it?", "a teddy bear."], "8": ["NA."]}),
    (
        formats.finnish_answers,
        "a.csv.bz2",
        'sentence,ministry\n"Joki ( 3.5 km ) jäätyi , eikö ?",x\n',
        {"a.csv.bz2": ["Joki (3.5 km) jäätyi, eikö?"]},
    ),
    (
        formats.conll_sentences,
        "a.conll",
        'Nehir\tO\n,\tO\n"\tO\nbuz\tO\n"\tO\n.\tO\n\nEvet\tO\n',
        {"a": ['Nehir, "buz".', "Evet"]},
    ),
    (formats.thai_release, "a.txt", "ข่าว\xa0วันนี้\n*****\n\nที่มา : https://example.org/1", {"a": ["ข่าว วันนี้"]}),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("reader", "name", "content", "expected"), CASES, ids=[case[0].__name__ for case in CASES])
def test_a_reader(tmp_path, reader, name, content, expected, line_end):
    saved = content.replace("\n", line_end).encode("utf-8-sig")
    (tmp_path / name).write_bytes(bz2.compress(saved) if name.endswith(".bz2") else saved)
    corpus = clean(sources.Source("", "", "", "", lambda: reader(tmp_path / name)).read())
    assert list(corpus.pairs()) == [(document, line) for document, lines in expected.items() for line in lines]


def test_sorted_sentences_are_shuffled_the_same_way_each_time(tmp_path):
    lines = [f"sentence {number:02}" for number in range(50)]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    [(_, first)], [(_, again)] = (formats.sorted_sentences(tmp_path / "a.txt") for _ in range(2))
    assert first == again != "\n".join(lines)
    assert sorted(first.split("\n")) == lines


def test_every_reader_is_tested_and_every_corpus_is_read():
    assert {row[2] for row in sources._PINNED} == {case[0] for case in CASES} | {formats.sorted_sentences}
    others = {"ud", "parallel", "lexical_decision", "morphscore_v1", "tokenizer", "candidates", "hunspell", "gold"}
    others |= {"timtc_counts", "timtc_vocabulary", *(task.source for task in descriptions().values())}
    assert {pin.repo for pin in all_pins() if pin.group not in others} == {row[1] for row in sources._PINNED}


@pytest.mark.parametrize(
    ("source", "path", "configuration", "columns"),
    [
        ("wikipedia-et", "wikimedia/wikipedia", "20231101.et", ["url", "title"]),
        ("fineweb-et", "HuggingFaceFW/fineweb-2", "ekk_Latn", ["dump", "url", "language_score"]),
    ],
)
def test_a_hub_corpus_is_streamed_up_to_a_size(tmp_path, monkeypatch, source, path, configuration, columns):
    folder = tmp_path / path
    folder.mkdir(parents=True)
    rows = pd.DataFrame({"id": ["a", "b", "c"], "text": ["üks\n\nkaks", "kolm", "neli"]} | dict.fromkeys(columns, ""))
    rows.to_parquet(folder / "part.parquet")
    listing = f"configs:\n- config_name: '{configuration}'\n  data_files:\n  - split: train\n    path: part.parquet"
    (folder / "README.md").write_text(f"---\n{listing}\n---\n")
    monkeypatch.chdir(tmp_path)
    assert list(sources.SOURCES[source].read(12).pairs()) == [("a", "üks"), ("a", "kaks"), ("b", "kolm")]


def test_serbian_alphabets():
    cyrillic, latin = (
        "Љубав, ЉУБАВ и КОЊ: џеп, инјекција, надживети, Windows",
        "Ljubav, LJUBAV i KONJ: džep, injekcija, nadživeti, Windows",
    )
    assert (to_latin(cyrillic), to_cyrillic(latin)) == (latin, cyrillic)
    assert without_look_alikes("зa кojи COVID и pH-вредност PDFу") == "за који COVID и pH-вредност PDFу"


@given(st.text("абвгдђезиклљмнњопрстћуфхцчџш "))
def test_transliteration_comes_back(text):
    assert to_cyrillic(to_latin(text)) == text


@needs_pins
def test_transliteration_against_ntrex_and_the_treebank():
    texts = pinned_parallel(["sr", "sr-Latn"])
    # The other lines are translated differently.
    assert sum(to_latin(cyrillic) == latin for cyrillic, latin in zip(*texts.values(), strict=True)) > 1300
    assert "године" not in set(pinned_gold("sr-Latn")["word"])
    assert ["законом", "закон", "ом"] in pinned_gold("sr")[["word", "first", "second"]].to_numpy().tolist()
