"""Tables and JSON of every shape: each field is used or listed, and the user may name its role."""

import csv
import io
import json
import random
import re
import string

import openpyxl
import pytest
from click.testing import CliRunner

from annotator.cli.main import main
from ner_engine import formats
from ner_engine.errors import InputError
from tests.engine.corpus_files import json_lines, load, named, refusal, save, xmi

TEXTS = ["وصلت ليلى منصور إلى حلب أمس", "يدير مازن مصنع الأمل هناك"]
WORDS = [text.split() for text in TEXTS]


def shapes(person, place, body):
    """The same four entities in each shape, as records and the role of each name in them."""
    entities = [[(1, 3, person), (4, 5, place)], [(1, 2, person), (2, 4, body)]]
    found = {}
    for number, (text, words, own) in enumerate(zip(TEXTS, WORDS, entities, strict=True), 1):
        tags, spans = ["O"] * len(words), []
        for first, last, label in own:
            tags[first:last] = [f"B-{label}", *[f"I-{label}"] * (last - first - 1)]
            name = " ".join(words[first:last])
            start = text.index(name)
            spans.append({"start": start, "end": start + len(name), "label": label, "entity": name})
        offsets = [{key: span[key] for key in ("start", "end", "label")} for span in spans]
        names = [{key: span[key] for key in ("entity", "label")} for span in spans]
        lengths = [
            {"start": span["start"], "length": len(span["entity"]), "label": span["label"]}
            for span in spans
        ]
        rows = [{"tokens": word, "tags": tag} for word, tag in zip(words, tags, strict=True)]
        records = {
            "objects": [{"text": text, "spans": offsets}],
            "quoted objects": [{"text": text, "spans": spans}],
            "lengths": [{"text": text, "spans": lengths}],
            "length rows": [{"text": text, **span} for span in lengths],
            "triples": [{"text": text, "spans": [list(span.values()) for span in offsets]}],
            "token lists": [{"tokens": words, "tags": tags}],
            "token triples": [{"tokens": words, "spans": [[a, b - 1, c] for a, b, c in own]}],
            "span rows": [{"text": text, **span} for span in offsets],
            "quoted span rows": [{"text": text, **span} for span in spans],
            "name rows": [{"text": text, **name} for name in names],
            "names": [{"text": text, "spans": names}],
            "token rows": [{"sentence": number, **row} for row in rows],
            "bare token rows": [
                {"sentence": number, **row, "tags": row["tags"][2:] or "O"} for row in rows
            ],
        }
        for name, own_records in records.items():
            found.setdefault(name, []).extend(own_records)
    return found


SHAPES = shapes("PER", "LOC", "ORG")
FOUR = [("PER", "ليلى منصور"), ("LOC", "حلب"), ("PER", "مازن"), ("ORG", "مصنع الأمل")]


def entities(documents):
    return [entity for document in documents for entity in named(document)]


def saved_as(folder, suffix, records):
    if suffix == "jsonl":
        return save(folder, "a.jsonl", json_lines(*records))
    rows = [list(records[0]), *([str(value) for value in row.values()] for row in records)]
    if suffix == "csv":
        csv.writer(out := io.StringIO()).writerows(rows)
        return save(folder, "a.csv", out.getvalue())
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(folder / "a.xlsx")
    return folder / "a.xlsx"


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_read_from_json_and_from_tables(tmp_path, shape, suffix):
    assert entities(load(saved_as(tmp_path, suffix, SHAPES[shape]))[0]) == FOUR


def renamed(value, names, roles, prefix=""):
    """Rename the keys at every depth, and collect in `roles` what each new name holds."""
    if isinstance(value, list):
        return [renamed(item, names, roles, prefix) for item in value]
    if not isinstance(value, dict):
        return value
    roles.update({prefix + names[key]: key for key in value if names[key] != key})
    return {names[k]: renamed(v, names, roles, f"{names[k]}.") for k, v in value.items()}


@pytest.mark.parametrize(
    "labels", [("PER", "LOC", "ORG"), ("Writer", "Town", "Firm"), ("كاتب", "بلدة", "شركة")]
)
@pytest.mark.parametrize("shape", SHAPES)
def test_renamed_fields_give_the_same_entities_or_a_refusal_that_names_them(
    tmp_path, shape, labels
):
    chance, records = random.Random(shape), shapes(*labels)[shape]
    wanted = entities(load(saved_as(tmp_path, "jsonl", records))[0])
    assert len(wanted) == 4
    for suffix in ["jsonl", "csv"] * 15 + ["xlsx"] * 2:
        names = {
            role: chance.choice([role, "".join(chance.sample(string.ascii_letters + "_رمز", 7))])
            for role in formats.ROLES
        }
        roles = {}
        path = saved_as(tmp_path, suffix, renamed(records, names, roles))
        try:
            outcome = entities(load(path)[0])
        except InputError as error:
            outcome = str(error)
        if outcome != wanted:
            assert "--field" in outcome, path.read_bytes().decode(errors="replace")
            assert any(name in outcome for name in roles), outcome
        assert entities(load(path, fields=roles)[0]) == wanted, roles


def test_the_report_has_each_field_with_its_role_and_samples(tmp_path):
    rows = [row | {"genre": "محلي"} for row in SHAPES["objects"]]
    _, report = load(saved_as(tmp_path, "csv", rows))
    roles = {one["name"]: one["role"] for one in report.as_dict()["fields"]}
    assert roles.items() >= {"text": "text", "spans.end": "end", "genre": None}.items()
    assert report.fields["text"].samples == TEXTS
    assert '"genre", such as "محلي"' in "\n".join(report.lines())


def test_annotation_that_first_appears_late_stops_even_a_lenient_reading(tmp_path):
    rows = [{"text": f"خبر {number}", "found": []} for number in range(300)]
    path = save(tmp_path, "a.jsonl", json_lines(*rows, {"text": "حلب", "found": [[0, 3, "X"]]}))
    report = formats.Report()
    with pytest.raises(InputError, match=r"a.jsonl:301: .*--field found=spans"):
        list(formats.read(path, report=report, skip_bad=True))
    assert report.fields["found"].unsettled
    assert not any(document.labelled for document in load(path, fields={"found": "ignore"})[0])


def test_a_second_annotation_is_not_passed_over(tmp_path):
    rows = [row | {"guess": ["B-ORG"] * len(row["tags"])} for row in SHAPES["token lists"]]
    path = saved_as(tmp_path, "jsonl", rows)
    assert "--field guess=tags" in refusal(path).cause
    assert entities(load(path, fields={"guess": "ignore"})[0]) == FOUR


def test_ordinary_metadata_is_not_taken_for_annotation(tmp_path):
    meta = {"title": "حلب", "label": "رياضة", "tags": ["كرة"], "year": 2020, "views": 7}
    rows = [{"text": text, **meta} for text in TEXTS]
    for suffix in ("jsonl", "csv"):
        documents, _ = load(saved_as(tmp_path, suffix, rows))
        assert [(one.labelled, one.meta["tags"]) for one in documents] == [(False, ["كرة"])] * 2


def test_a_town_that_most_texts_mention_is_metadata(tmp_path):
    rows = [{"text": f"حلب: خبر {number}", "town": "حلب", "desk": "محلي"} for number in range(9)]
    documents, _ = load(saved_as(tmp_path, "csv", rows))
    assert [one.meta["town"] for one in documents] == ["حلب"] * 9


def test_the_command_takes_a_role_for_a_name_and_refuses_a_mistyped_one(tmp_path):
    rows = [
        {"tokens": row["tokens"], "gold": row["tags"], "guess": row["tags"]}
        for row in SHAPES["token lists"]
    ]

    def convert(*options):
        return CliRunner().invoke(main, ["convert", str(saved_as(tmp_path, "csv", rows)), *options])

    assert (convert().exit_code, "--field gold=tags" in convert().stderr) == (1, True)
    assert "--field guess=ignore" in convert("--field", "gold=tags").stderr
    chosen = ["--field=gold=tags", "--field=guess=ignore"]
    assert len(json.loads(convert(*chosen).stdout)["spans"]) == 4
    assert "NAME=ROLE" in convert("--field", "tags=gold").stderr
    assert "there are: tokens, gold" in convert(*chosen, "--field=x=id").stderr


@pytest.mark.parametrize(
    "cells",
    [lambda items: str(items).replace(",", "\n"), " ".join],
    ids=["as NumPy prints them", "with spaces"],
)
def test_lists_in_cells_need_no_commas(tmp_path, cells):
    rows = [{name: cells(items) for name, items in row.items()} for row in SHAPES["token lists"]]
    assert entities(load(saved_as(tmp_path, "csv", rows))[0]) == FOUR


def test_a_damaged_list_in_a_cell_is_not_read_as_words(tmp_path):
    rows = [*SHAPES["token lists"], {"tokens": "['في', 'حلب'", "tags": ["O", "B-LOC"]}]
    assert "must be a list" in refusal(saved_as(tmp_path, "csv", rows)).cause


def test_a_table_with_a_row_for_each_annotator_gives_layers(tmp_path):
    rows = [row | {"annotator": who} for who in ("amal", "badr") for row in SHAPES["objects"]]
    documents, _ = load(saved_as(tmp_path, "csv", rows))
    assert [(one.labelled, list(one.layers)) for one in documents] == [
        (False, ["amal", "badr"])
    ] * 2


@pytest.mark.parametrize("ids", [[1] * 6 + [2] * 5, [*range(1, 7), *range(1, 6)]])
def test_a_token_table_may_call_its_tokens_text(tmp_path, ids):
    pairs = zip(ids, SHAPES["token rows"], strict=True)
    rows = [{"id": n, "text": row["tokens"], "ner": row["tags"]} for n, row in pairs]
    [document], _ = load(saved_as(tmp_path, "csv", rows))
    assert (document.text, named(document)) == ("\n".join(TEXTS), FOUR)


def test_a_sheet_of_tags_without_a_header_is_read_by_column_numbers(tmp_path):
    workbook = openpyxl.Workbook()
    for row in SHAPES["token rows"]:
        workbook.active.append([row["tokens"], row["tags"]])
    workbook.save(path := tmp_path / "a.xlsx")
    assert re.search("column1.*column2.*--field", refusal(path).cause)
    assert entities(load(path, fields={"column1": "tokens"})[0]) == FOUR


def test_of_a_teams_own_layers_one_holds_the_entities(tmp_path):
    page, place = (
        'own:Page begin="0" end="13" image="1.png"',
        'own:{} begin="9" end="13" type="LOC"',
    )
    [document], report = load(save(tmp_path, "a.xmi", xmi(page, place.format("Entity"))))
    assert (named(document), report.fields["Page"].role) == ([("LOC", "عمان")], None)
    path = save(tmp_path, "a.xmi", xmi(page, place.format("Toponym")))
    assert re.search("Page.*Toponym.*--field NAME=spans", refusal(path).cause)
    assert named(load(path, fields={"Toponym": "spans"})[0][0]) == [("LOC", "عمان")]


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_column_of_names_for_each_class_is_not_taken_for_metadata(tmp_path, suffix):
    rows = [
        {"text": "وصف الطبيب الأسبرين للصداع", "drug": "الأسبرين", "illness": "صداع"},
        {"text": "لا ينفع البنسلين في الزكام", "drug": "البنسلين", "illness": "الزكام"},
    ]
    path = saved_as(tmp_path, suffix, rows)
    assert re.search("drug.*illness.*--field", refusal(path).cause)
    documents, _ = load(path, fields={"drug": "spans", "illness": "spans"})
    assert named(documents[1]) == [("drug", "البنسلين"), ("illness", "الزكام")]


@pytest.mark.parametrize(
    "shape", [list, lambda one: dict(zip(("start", "end", "tag"), one, strict=True))]
)
def test_a_spans_own_words_are_not_taken_for_its_label(tmp_path, shape):
    spans = [shape((5, 15, "ليلى منصور")), shape((20, 23, "حلب"))]
    path = saved_as(tmp_path, "jsonl", [{"text": TEXTS[0], "spans": spans}])
    assert "own words in place of a label" in refusal(path).cause
    assert entities(load(path, label_map={"ليلى منصور": "PER", "حلب": "LOC"})[0]) == FOUR[:2]


def test_a_named_entity_may_keep_its_label_in_a_feature_of_the_teams_own(tmp_path):
    path = save(tmp_path, "a.xmi", xmi('ner:NamedEntity begin="9" end="13" kind="Town"'))
    assert "--field NamedEntity.kind=label" in refusal(path).cause
    assert entities(load(path, fields={"NamedEntity.kind": "label"})[0]) == [("Town", "عمان")]


def test_a_label_feature_that_webanno_declares_but_never_fills_is_not_the_label(tmp_path):
    layer = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|kind|value"
    rows = "#Text=زار عمان\n1-1\t0-3\tزار\t_\t_\t_\n1-2\t4-8\tعمان\t*\tTown\t*\n"
    path = save(tmp_path, "a.tsv", f"#FORMAT=WebAnno TSV 3.3\n#T_SP={layer}\n\n\n{rows}")
    assert "--field NamedEntity.kind=label" in refusal(path).cause
    assert entities(load(path, fields={"NamedEntity.kind": "label"})[0]) == [("Town", "عمان")]


def test_a_final_slash_makes_the_output_a_folder(tmp_path):
    path = saved_as(tmp_path, "jsonl", SHAPES["objects"])
    result = CliRunner().invoke(
        main, ["convert", str(path), "--to", "conll", "-o", f"{tmp_path}/out/"]
    )
    assert result.exit_code == 0, result.output
    assert entities(load(tmp_path / "out" / "corpus.conll")[0]) == FOUR
