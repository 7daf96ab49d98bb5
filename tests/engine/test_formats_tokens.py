"""CoNLL, CoNLL-U and Hugging Face."""

from random import Random

import pytest

from ner_engine import formats
from ner_engine.document import Document, Span
from ner_engine.errors import InputError
from ner_engine.formats.tokens.export import count_sentences, sentence_slices, tokens_of
from tests.engine.corpus_files import (
    CONLLU,
    json_lines,
    load,
    named,
    refusal,
    save,
    words,
    written,
)

CLEAN = "زار O\nسالم B-PER\nحداد I-PER\nعمان B-LOC\n, O\n\nثم O\nعاد O\n"
AS_SAVED = {
    "tabs": CLEAN.replace(" ", "\t"),
    "commas": CLEAN.replace(" ", ","),
    "semicolons": CLEAN.replace(" ", ";").replace("\n\n", "\n;\n"),
    "aligned": CLEAN.replace(" ", "    "),
    "one line with a space": CLEAN.replace(" ", "\t").replace("عمان\t", "عمان "),
    "trailing tabs": CLEAN.replace(" ", "\t").replace("\n", "\t\n"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "blank rows": "\n\n" + CLEAN.replace("\n\n", "\n \n\n") + "\n\n",
    "lower case": CLEAN.lower(),
    "direction marks": "".join(
        f"\u200f{x}\u200e\n" for x in CLEAN.replace(" ", "\u200f ").split("\n")
    ),
    "iob1": CLEAN.replace("B-", "I-"),
    "bioes": CLEAN.replace("I-PER", "E-PER").replace("B-LOC", "S-LOC"),
    "bilou": CLEAN.replace("I-PER", "L-PER").replace("B-LOC", "U-LOC"),
    "numbered": "".join(f"{n} {x}\n" if x else "\n" for n, x in enumerate(CLEAN.split("\n"))),
    "comments": "# source: news\n" + CLEAN,
    "header": "Word Tag\n" + CLEAN,
    "title": "مدونة الأخبار لعام 2020\n\n" + CLEAN,
}


@pytest.mark.parametrize("content", [CLEAN, *AS_SAVED.values()], ids=["clean", *AS_SAVED])
def test_conll_as_people_save_it_reads_like_a_clean_file(tmp_path, content):
    [document], report = load(save(tmp_path, "a.txt", content))
    assert report.files[0].format == "conll"
    assert document.text == "زار سالم حداد عمان ,\nثم عاد"
    assert named(document) == [("PER", "سالم حداد"), ("LOC", "عمان")]
    assert document.sentences == [(0, 20), (21, 27)]


@pytest.mark.parametrize(
    ("content", "token"),
    [
        ('زار,O\n",",O\n', ","),
        ('زار;O\n\n"""";O\n', '"'),
        ('زار,O\n",O\n', '"'),
        ("زار O\n10\u00a0000 O\n", "10\u00a0000"),
    ],
)
def test_a_token_may_hold_a_separator_or_a_quotation_mark(tmp_path, content, token):
    assert words(load(save(tmp_path, "a.txt", content))[0][0]) == ["زار", token]


def test_extra_columns_are_kept_and_chunks_are_no_entities(tmp_path):
    content = "-DOCSTART-\t-X-\t-X-\tO\n\nزار\tVBD\tB-VP\tO\nسالم\tNNP\tB-NP\tB-PER\n\n"
    [document], _ = load(save(tmp_path, "a.txt", content))
    assert named(document) == [("PER", "سالم")]
    assert document.columns == {"pos": ["VBD", "NNP"], "chunk": ["B-VP", "B-NP"]}
    assert written([document], "conll")[0] == content


@pytest.mark.parametrize(
    "content",
    [
        "في O\nبنك B-ORG\nمصر I-ORG B-GPE\n",
        "في O O\nبنك B-ORG O\nمصر I-ORG B-GPE\n",
        "في O\nبنك B-ORG\nمصر I-ORG|B-GPE\n",
    ],
)
def test_nested_columns_come_in_and_go_out(tmp_path, content):
    [document], _ = load(save(tmp_path, "a.txt", content))
    assert named(document) == [("ORG", "بنك مصر"), ("GPE", "مصر")]
    assert written([document], "conll", separator=" ")[0] == "في O\nبنك B-ORG\nمصر I-ORG B-GPE\n\n"


def test_gold_beside_a_prediction_is_not_taken_for_nested_tags(tmp_path):
    content = "زار O O\nسالم B-PER B-PER\nحداد I-PER I-PER\nعمان B-LOC B-ORG\n"
    path = save(tmp_path, "a.txt", content)
    with pytest.raises(InputError, match=r'a\.txt:1: .*"column2".*"column3".*--field NAME=tags'):
        load(path)
    assert named(load(path, fields={"column3": "tags"})[0][0])[-1] == ("ORG", "عمان")


def test_a_file_without_marks_is_cut_into_pieces_that_export_as_one_file(tmp_path):
    content = ("كلمة\tO\n" * 99 + "دبي\tB-LOC\n\n") * 7
    documents, _ = load(formats.Input(save(tmp_path, "upload", content), "أخبار.txt"))
    assert [len(document.tokens) for document in documents] == [300, 300, 100]
    assert [document.id for document in documents] == ["أخبار-1", "أخبار-2", "أخبار-3"]
    assert {document.meta[formats.PIECE_OF] for document in documents} == {"أخبار.txt"}
    assert formats.origin(documents[1]) == ("أخبار.txt", 304)
    assert written(documents, "conll")[0] == content


def test_a_file_without_sentence_breaks_is_cut_at_full_stops(tmp_path):
    content = "د B-PER\n. I-PER\nسالم I-PER\nوصل O\n. O\n" * 900
    documents, report = load(save(tmp_path, "a.txt", content))
    assert {line for document in documents for line in document.text.split("\n")} == {
        "د . سالم وصل ."
    }
    assert (report.spans, report.counts["long-run"]) == (900, 1)


def test_one_mark_above_a_whole_corpus_does_not_make_one_document(tmp_path):
    content = "-DOCSTART- -X- O\n" + ("كلمة O\n" * 100 + "\n") * 510
    documents, _ = load(save(tmp_path, "a.conll", content))
    assert {len(document.tokens) for document in documents} == {300}


def test_an_invisible_token_leaves_its_entity_whole_and_apart(tmp_path):
    content = "سالم B-PER\n\u200f B-PER\nعبد I-PER\n\u200f I-PER\nالله I-PER\n"
    [document], report = load(save(tmp_path, "a.txt", content))
    assert named(document) == [("PER", "سالم"), ("PER", "عبد الله")]
    assert report.counts["empty-token"] == 2


def test_bad_tags_are_listed_with_their_lines_and_a_map_mends_them(tmp_path):
    path = save(tmp_path, "a.txt", "زار O\nنجيب B-ERS\nمحفوظ IPERS\nفي O\nمصر X\nأمس B-DAT\n")
    error = refusal(path)
    assert (error.code, error.line) == ("tag", 3)
    assert 'a.txt:5: "X" is not a tag' in str(error)
    label_map = {"ERS": "PERS", "IPERS": "I-PERS", "X": "B-LOC", "DAT": "O"}
    [document], report = load(path, label_map=label_map)
    assert named(document) == [("PERS", "نجيب محفوظ"), ("LOC", "مصر")]
    assert report.counts["mapped-out"] == 1


def test_a_map_is_applied_once_and_joins_no_neighbours(tmp_path):
    path = save(tmp_path, "a.txt", "دبي I-GPE\nالنيل I-LOC\nسالم I-PER\n")
    [document], _ = load(path, label_map={"GPE": "LOC", "PER": "GPE"})
    assert named(document) == [("LOC", "دبي"), ("LOC", "النيل"), ("GPE", "سالم")]


@pytest.mark.parametrize("prefix", ["B", "I"])
def test_a_label_may_take_the_name_of_one_that_is_dropped(tmp_path, prefix):
    path = save(tmp_path, "a.txt", f"دبي {prefix}-GPE\nالنيل {prefix}-LOC\n")
    [document], report = load(path, label_map={"GPE": "LOC", "LOC": "O"})
    assert (named(document), report.counts) == ([("LOC", "دبي")], {"mapped-out": 1})


def test_a_bad_line_costs_only_its_sentence_when_skipped(tmp_path):
    [document], report = load(save(tmp_path, "a.txt", CLEAN.replace("ثم O", "ثم")), skip_bad=True)
    assert document.text == "زار سالم حداد عمان ,"
    assert [(error.code, error.line) for error in report.bad] == [("columns", 7)]


def test_damage_with_one_reading_is_mended_and_listed(tmp_path):
    content = "زار O\nB-PER سالم\n.O\nثم Oعاد O\n" + "هو O\n" * 20
    [document], report = load(save(tmp_path, "a.txt", content))
    assert words(document)[:5] == ["زار", "سالم", ".", "ثم", "عاد"]
    assert named(document) == [("PER", "سالم")]
    assert [note.line for note in report.notes if note.kind == "mended-line"] == [2, 3, 4]


def test_a_token_is_split_at_a_spans_edge():
    document = Document("زار سالم  وبغداد تنتظر", [Span(11, 16, "LOC")])
    content, report = written([document], "conll")
    assert "سالم\tO\nو\tO\nبغداد\tB-LOC\nتنتظر\tO\n" in content
    assert (report.counts["split-token"], report.counts["spacing"]) == (1, 1)
    content, report = written([document], "conll", widen=True)
    assert "وبغداد\tB-LOC\n" in content
    assert "LOC 11-16" in next(str(note) for note in report.notes if note.kind == "widened")


def test_the_scheme_is_named_and_spans_left_out_are_counted():
    names = Document("التقى سالم وليد", [Span(6, 10, "PER"), Span(11, 15, "PER")])
    nested = Document("زار جامعة القاهرة", [Span(4, 17, "ORG"), Span(10, 17, "LOC")])
    content, report = written([names, nested], "conll")
    assert "سالم\tB-PER\nوليد\tB-PER\n" in content
    assert "القاهرة\tI-ORG\n" in content
    assert "IOB2" in report.lines()[0]
    assert [note.detail for note in report.notes if note.kind == "nesting"] == [
        'LOC 10-17 "القاهرة"'
    ]


def test_conllu_keeps_its_spacing_and_multiword_tokens(tmp_path):
    without_text = "".join(line for line in CONLLU.splitlines(True) if "# text" not in line)
    documents, _ = load(save(tmp_path, "a.txt", f"{CONLLU}\n{without_text}"))
    [document] = documents
    assert (document.id, document.text) == ("d1", "سافر للقاهرة وبغداد.\nسافر للقاهرة وبغداد.")
    assert words(document)[:5] == ["سافر", "للقاهرة", "و", "بغداد", "."]
    assert document.columns["pos"][:3] == ["VERB", "ADP+PROPN", "CCONJ"]
    assert named(document)[:2] == [("LOC", "للقاهرة"), ("LOC", "بغداد")]


def test_numbered_tags_need_their_names(tmp_path):
    path = save(tmp_path, "a.json", json_lines({"tokens": ["زار", "سالم"], "ner_tags": [0, 1]}))
    assert "map each to its name" in refusal(path).cause
    [document], _ = load(path, label_map={"0": "O", "1": "B-PER"})
    assert named(document) == [("PER", "سالم")]


def test_tokens_and_tags_must_be_as_many(tmp_path):
    path = save(tmp_path, "a.json", json_lines({"tokens": ["زار", "سالم"], "ner_tags": ["O"]}))
    assert "2 tokens but 1 tags" in refusal(path).cause


@pytest.mark.parametrize(
    "content",
    [
        "O\tزار\nB-PER\tسالم\nI-PER\tحداد\n\nB-LOC\tعمان\n",
        "O زار\r\nB-PER سالم\r\nI-PER حداد\r\n\r\nB-LOC عمان",
        "s1\tزار\tO\ns1\tسالم\tB-PER\ns1\tحداد\tI-PER\n\ns2\tعمان\tB-LOC\n",
        "1 1 زار O\n1 2 سالم B-PER\n1 3 حداد I-PER\n\n2 1 عمان B-LOC\n",
        "زار/O سالم/B-PER حداد/I-PER\nعمان/B-LOC\n",
        "زار|V|O سالم|N|B-PER حداد|N|I-PER\nعمان|N|B-LOC\n",
    ],
    ids=["tag first", "tag first by spaces", "sentence id", "two ids", "slashes", "bars"],
)
def test_the_token_is_found_wherever_it_stands(tmp_path, content):
    [document], _ = load(save(tmp_path, "a.txt", content))
    assert document.text == "زار سالم حداد\nعمان"
    assert named(document) == [("PER", "سالم حداد"), ("LOC", "عمان")]


@pytest.mark.parametrize(
    "tags", [("O", "B_PER", "I_PER"), ("O", "PER-B", "PER-I"), ("0", "B-PER", "0"), ("O", "B", "I")]
)
def test_columns_with_tags_in_another_notation_are_not_taken_for_prose(tmp_path, tags):
    path = save(tmp_path, "a.txt", "زار {}\nسالم {}\nحداد {}\n".format(*tags))
    assert "is not a tag" in str(refusal(path))
    [document], _ = load(path, label_map={tags[2]: "O", tags[0]: "O", tags[1]: "B-PER"})
    assert named(document) == [("PER", "سالم")]


def test_columns_with_blank_tags_are_not_taken_for_prose(tmp_path):
    path = save(tmp_path, "a.txt", "زار\t\nسالم\tB-PER\nفي\t\nليلة\t\nمصر\tB-LOC\n")
    assert (refusal(path).code, refusal(path).line) == ("columns", 1)


def test_hugging_face_tags_are_read_beside_a_text(tmp_path):
    row = {"text": "زار سالم", "tokens": ["زار", "سالم"], "tags": ["O", "B-PER"]}
    assert named(load(save(tmp_path, "a.jsonl", json_lines(row)))[0][0]) == [("PER", "سالم")]


def test_counting_sentences_together_gives_what_export_writes_for_each():
    random = Random(15)
    pieces = ["زار", "د", "سالم", ". ", "؟", " ", " ", "\n", "#وسم", "12", "\u064e", "\u200f"]
    documents = [Document("زار سالم", sentences=[(0, 3), (4, 8)], tokens=[(0, 3), (4, 8)])]
    for _number in range(300):
        text = "".join(random.choices(pieces, k=random.randint(3, 25)))
        spans = [Span(*sorted(random.sample(range(len(text) + 1), 2)), "PER") for _ in range(2)]
        documents.append(Document(text, spans[: random.randint(0, 2)]))
    each = [len(sentence_slices(one, tokens_of(one), one.spans)) for one in documents]
    assert [count_sentences([one]) for one in documents] == each
    assert count_sentences(documents) == sum(each)
