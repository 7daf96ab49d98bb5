"""Annotation in the less usual notations is read, or stops the reading. It is never passed over."""

import json

import pytest

from tests.engine.corpus_files import json_lines, load, named, refusal, save, xmi

TEXT = "زار مازن حداد حلب أمس"
WORDS = TEXT.split()
TWO = [("PER", "مازن حداد"), ("LOC", "حلب")]
BARE = ["O", "PER", "PER", "LOC", "O"]
TAGS = ["O", "B-PER", "I-PER", "B-LOC", "O"]
PLACES = [(4, 13, "PER"), (14, 17, "LOC")]


def record(**fields):
    return json_lines({"text": TEXT, **fields})


def rows(header, pattern, tags):
    numbered = enumerate(zip(WORDS, tags, strict=True), 1)
    return header + "".join(pattern.format(n=n, word=w, tag=t) + "\n" for n, (w, t) in numbered)


def conllu(last, tags):
    return rows("", "{n}\t{word}" + "\t_" * 7 + "\t" + last, tags)


def task(kind, wrap):
    values = [{"start": a, "end": b, kind: [wrap(label)]} for a, b, label in PLACES]
    results = [{"id": value["start"], "type": kind, "value": value} for value in values]
    return json_lines({"data": {"text": TEXT}, "annotations": [{"result": results}]})


def tokens(word="text", tag="ner"):
    return [{word: one, tag: own} for one, own in zip(WORDS, TAGS, strict=True)]


def stanza():
    """Stanza's `to_dict`, in which مازن is a multiword token and its words have no tags."""
    first, second, *rest = (one | {"start_char": 0, "multi_ner": [one["ner"]]} for one in tokens())
    parts = [{"id": 2, "text": "ما", "head": 1}, {"id": 3, "text": "زن", "head": 2}]
    others = [one | {"id": number, "lemma": "5"} for number, one in enumerate(rest, 4)]
    return json.dumps([[first | {"id": 1}, second | {"id": [2, 3]}, *parts, *others]], indent=2)


APART = [tag.replace("-", ",") if tag[1:] else "O," for tag in TAGS]
LENGTHS = [{"offset": a, "length": b - a, "category": c, "text": TEXT[a:b]} for a, b, c in PLACES]
READ = {
    "tags-after-a-tab.txt": f"{TEXT}\t{' '.join(TAGS)}\nنعم\tO\n",
    "other-for-o.csv": rows("word,label\n", "{word},{tag}", ["other", *BARE[1:4], "other"]),
    "other-for-o.conll": rows("", "{word} {tag}", ["none", *TAGS[1:4], "none"]),
    "fenced.jsonl": record(entities=f"```json\n{json.dumps(LENGTHS)}\n```"),
    "by-name.jsonl": record(entities={name: label for label, name in TWO}),
    "labels-first.csv": f"text,entities\n{TEXT},PER: مازن حداد; LOC: حلب\n",
    "in-brackets.csv": f"text,entities\n{TEXT},مازن حداد (PER)، حلب (LOC)\n",
    "numpy-scores.csv": f'text,entities\n{TEXT},"{LENGTHS}"'.replace(
        "}", ", 'score': np.float32(1)}"
    ),
    "with-diacritics.csv": f"text,entities\n{TEXT},مَازِن حدّاد: PER; حَلَب: LOC\n",
    "nan.jsonl": record(spans=PLACES, town=float("nan")),
    "stanza.json": stanza(),
    "stanza-1.0.json": json.dumps(
        [[{"id": n, **one} for n, one in zip(("1-2", "3", "4", "5", "6"), tokens(), strict=True)]]
    ).replace('{"id": "3"', '{"id": "1", "text": "ز"}, {"id": "2", "text": "ار"}, {"id": "3"'),
    "null-token.jsonl": json_lines({"tokens": [{"text": None, "ner": "B-ORG"}, *tokens()]}),
    "token-objects.jsonl": json_lines({"id": 1, "tokens": tokens("word", "tag")}),
    "token-objects-and-text.jsonl": record(tokens=tokens()),
    "sentences-of-tokens.json": json_lines({"sentences": [{"tokens": tokens("orth")}]}),
    "lengths.jsonl": record(entities=LENGTHS),
    "end-and-length.jsonl": record(
        entities=[{"start": a, "end": b, "length": 1, "label": c} for a, b, c in PLACES]
    ),
    "prefix-and-class.csv": rows("word,iob,type\n", "{word},{tag}", APART),
    "prefix-and-class.conll": rows("", "{word} {tag}", [tag.replace("-", " ") for tag in TAGS]),
    "prefix-and-class.jsonl": json_lines(
        {"tokens": WORDS, "ent_type": [t[2:] for t in TAGS], "ent_iob": [t[0] for t in TAGS]}
    ),
    "wrapper.json": json.dumps(
        {"labels": TAGS, "data": [{"text": TEXT, "spans": PLACES}]}, indent=2
    ),
    "wrapper-of-lines.json": f'{{"data": [\n{record(spans=PLACES)}]}}',
    "wrapped-tasks.json": f'{{"data": [{task("labels", str).strip()}]}}',
    "commas.csv": f'sentence,word_labels\n{TEXT},"{",".join(TAGS)}"\n',
    "bare-in-a-cell.csv": f"text,labels\n{TEXT},{' '.join(BARE)}\n",
    "blank-for-o.csv": rows("word,label\n", "{word},{tag}", [tag.strip("O") for tag in TAGS]),
    "bare-first.txt": rows("", "{tag}\t{word}", BARE),
    "long-prefix.txt": rows("", "zh-yue:{word}\t{tag}", TAGS),
    "bare.conllu": conllu("NER={tag}", BARE),
    "opennlp.txt": "زار <START:PER> مازن حداد <END> <START:LOC> حلب <END> أمس",
    "yedda.txt": "زار [@مازن حداد#PER*] [@حلب#LOC*] أمس",
    "a-list-for-each-key.jsonl": record(
        entities={"start": [4, 14], "end": [13, 17], "label": ["PER", "LOC"]}
    ),
    "label-first.jsonl": record(entities=TWO),
    "quoted-lists.jsonl": record(entities=[[a, b, label, TEXT[a:b]] for a, b, label in PLACES]),
    "spacy-to-json.jsonl": record(ents=PLACES, spans={}),
    "rasa.jsonl": record(
        entities=[{"start": a, "end": b, "entity": c, "value": "x"} for a, b, c in PLACES]
    ),
    "exclusive.jsonl": json_lines({"tokens": WORDS, "spans": [[1, 3, "PER"], [3, 4, "LOC"]]}),
    "slow-tokeniser.jsonl": record(
        entities=[
            {"entity": tag, "score": 0.9, "word": word, "start": None, "end": None}
            for word, tag in zip(WORDS[1:4], TAGS[1:4], strict=True)
        ]
    ),
    "numpy.csv": 'text,entities\n{},"[{}]"\n'.format(
        TEXT, "\n ".join(str({"start": a, "end": b, "label": c}) for a, b, c in PLACES)
    ),
    "taxonomy.json": task("taxonomy", lambda label: ["Name", label]),
    "capital-type.json": task("labels", str).replace('"type": "labels"', '"type": "Labels"'),
    "gliner-with-none.jsonl": json_lines(
        {"tokenized_text": ["نعم"], "ner": []},
        {"tokenized_text": WORDS, "ner": [[1, 2, "PER"], [3, 3, "LOC"]]},
    ),
    "tagged-words.jsonl": record(entities=list(zip(WORDS, TAGS, strict=True))),
    "pipeline-with-o.jsonl": record(
        entities=[
            {"entity_group": c, "score": 0.9, "word": TEXT[a:b], "start": a, "end": b}
            for a, b, c in [(0, 3, "O"), *PLACES]
        ]
    ),
    "pipeline-with-no-prefix.jsonl": record(
        entities=[
            {"entity": BARE[n], "score": 0.9, "index": n, "word": WORDS[n]} for n in (1, 2, 3)
        ]
    ),
}
STOPPED = {
    "names.csv": (f"text,found\n{TEXT},حلب (LOC)\n", "found"),
    "own-tags.csv": (f"text,gold\n{TEXT},O علم علم بلد O\n", "gold"),
    "own-classes.jsonl": (record(reply="مازن حداد: علم\nحلب: بلد"), "reply"),
    "mentions.jsonl": (record(gold={"mentions": LENGTHS}), "gold"),
    "numbered.csv": (rows("text,label\n", "{word},{tag}", "01250"), "label"),
    "offsets.csv": (f"text,gold\n{TEXT},14:17:LOC\n", "gold"),
    "a-column-for-each-class.csv": (f"text,LOC\n{TEXT},حلب\n", "LOC"),
    "marked-copy.csv": (f"text,copy\n{TEXT},زار <LOC>حلب</LOC>\n", "copy"),
    "own-words.csv": (rows("word,kind\n", "{word},{tag}", ["-", "علم", "علم", "بلد", "-"]), "kind"),
    "second-tags.csv": (rows("word,tag,inner\n", "{word},O,{tag}", BARE), "inner"),
    "text-is-the-name.csv": (f"context,text,start,end,label\n{TEXT},حلب,14,17,LOC\n", "context"),
    "beside-a-wrapper.json": (json_lines({"data": [{"text": TEXT}], "test": LENGTHS}), "test"),
    "second-tags-in-tokens.jsonl": (
        json_lines({"tokens": [one | {"guess": "B-ORG"} for one in tokens()]}),
        "guess",
    ),
    "numbers.jsonl": (record(y=[0, 1, 2, 3, 0]), "y"),
    "reply.jsonl": (record(reply=json.dumps({"location": ["حلب"]})), "reply"),
    "by-name.jsonl": (record(found={"حلب": "location"}), "found"),
    "two-lists.jsonl": (record(found=["حلب"], kinds=["LOC"]), "NAME"),
    "beside-the-data.json": (json_lines({"data": {"text": TEXT}, "result": PLACES}), "result"),
    "eleventh.conllu": (conllu("_\t{tag}", BARE), "column11"),
    "no-key.conllu": (conllu("Lang=ar|{tag}", TAGS), "column10"),
    "coreference.conllu": (conllu("Entity=(e{n}-person)", TAGS), "Entity"),
    "own-package.xmi": (
        xmi('own:Mention begin="4" end="8" kind="PER"').replace("webanno/custom", "org/lab"),
        "Mention",
    ),
    "a-list-for-each-class.jsonl": (record(people=["مازن حداد"]), "people"),
    "plural-column.csv": (f"text,الأماكن\n{TEXT},حلب\n", "الأماكن"),
    "own-labels.jsonl": (record(found=[{"name": "حلب", "kind": "Town"}]), "found"),
    "prose-reply.jsonl": (record(reply="حلب (location)"), "reply"),
    "words-as-texts.csv": ("text,kind\n" + "زار,\nمازن,علم\nحلب,بلد\n" * 2, "kind"),
    "named-key.conllu": (conllu("ent=town", TAGS), "ent"),
    "own-eleventh.conllu": (conllu("_\t{tag}", ["O", "Poet", "Poet", "Town", "O"]), "column11"),
    "a-layer-for-each-class.xmi": (
        xmi('own:PersonName begin="4" end="8"', 'own:Location begin="9" end="12"'),
        "NAME",
    ),
    "underscores.txt": ("زار مازن_PER حلب_LOC أمس", "mark-up"),
    "a-line-of-tags.txt": (f"{TEXT}\n{' '.join(TAGS)}\n\n" * 2, "mark-up"),
    "own-elements.txt": ("زار <Poet>مازن</Poet> <Town>حلب</Town>", "mark-up"),
    "tei.txt": ('<persName n="1">مازن</persName> <placeName n="2">حلب</placeName>', "mark-up"),
    "braces.txt": ("زار {مازن|person} {حلب|location}", "mark-up"),
    "slashes.txt": ("زار مازن/PER حداد/PER حلب/LOC أمس وعاد اليوم", "mark-up"),
    "attributes.txt": ('زار <PER n="1">مازن</PER> <LOC n="2">حلب</LOC>', "mark-up"),
}


def entities(path, **choices):
    return [entity for document in load(path, **choices)[0] for entity in named(document)]


@pytest.mark.parametrize("name", READ)
def test_a_notation_is_read(tmp_path, name):
    assert entities(save(tmp_path, name, READ[name])) == TWO


@pytest.mark.parametrize("name", STOPPED)
def test_unread_annotation_stops_the_reading_and_is_named(tmp_path, name):
    content, field = STOPPED[name]

    assert f"--field {field}=ignore" in str(refusal(save(tmp_path, name, content), skip_bad=True))


@pytest.mark.parametrize(
    ("name", "content", "fields"),
    [
        ("a.json", json_lines({"all": [{"text": TEXT, "spans": PLACES}]}), {"all": "records"}),
        ("a.json", json_lines({"s": tokens("w", "t")}), {"s": "tokens", "w": "tokens"}),
        ("a.json", record(spans=[[a, b - a, c] for a, b, c in PLACES]), {"spans.end": "length"}),
        ("a.csv", rows("word,edge,kind\n", "{word},{tag}", APART), {"kind": "tags"}),
    ],
)
def test_a_shape_under_other_names_is_refused_until_they_have_roles(
    tmp_path, name, content, fields
):
    path = save(tmp_path, name, content)
    refusal(path)
    assert entities(path, fields=fields) == TWO


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
def test_columns_go_by_their_headings_whatever_the_suffix(tmp_path, name):
    path = save(tmp_path, name, rows("word,first,second,note\n", "{word},{tag},{tag},x", TAGS))
    assert '"first" (O' in str(refusal(path))
    assert entities(path, fields={"first": "tags", "second": "ignore"}) == TWO


def test_each_list_of_token_objects_is_a_sentence_of_its_document(tmp_path):
    lines = [{"doc_id": name, "tokens": tokens()} for name in "aab"]
    documents, _ = load(save(tmp_path, "a.jsonl", json_lines(*lines)))
    assert [(one.id, one.text) for one in documents] == [("a", f"{TEXT}\n{TEXT}"), ("b", TEXT)]
    assert load(save(tmp_path, "a.json", stanza()))[0][0].text == TEXT


def test_prodigys_binary_answers_are_joined_on_request_and_are_not_gold(tmp_path):
    answers = zip([(0, 3, "ORG"), *PLACES], ("reject", "accept", "accept"), strict=True)
    lines = [
        record(spans=[{"start": a, "end": b, "label": c}], answer=answer, _view_id="ner")
        for (a, b, c), answer in answers
    ]
    path = save(tmp_path, "a.jsonl", "".join(lines))
    assert "--field spans=spans" in str(refusal(path, skip_bad=True))
    [document], report = load(path, fields={"spans": "spans"})
    assert (named(document), report.machine_made, report.counts["rejected"]) == (TWO, 1, 1)
    [unknown], _ = load(save(tmp_path, "a.jsonl", lines[0]), fields={"spans": "spans"})
    assert not unknown.labelled


def test_label_studios_sets_of_labels_are_not_merged_unasked(tmp_path):
    results = [
        {"from_name": name, "type": "labels", "value": {"start": a, "end": b, "labels": [c]}}
        for name, places in (("names", PLACES), ("pos", [(0, 3, "VERB")]))
        for a, b, c in places
    ]
    content = json_lines({"data": {"text": TEXT}, "annotations": [{"result": results}]})
    path = save(tmp_path, "a.json", content)

    assert "\"pos\" (['VERB'])" in str(refusal(path, skip_bad=True))
    assert entities(path, fields={"pos": "ignore"}) == TWO
    assert len(entities(path, fields={"pos": "spans", "names": "spans"})) == 3


def test_offsets_that_count_from_one_are_refused(tmp_path):
    path = save(tmp_path, "a.jsonl", record(spans=[(a + 1, b, c) for a, b, c in PLACES]) * 2)
    assert "--offsets code-points" in str(refusal(path))


def test_a_label_of_any_name_may_come_before_its_words(tmp_path):
    path = save(tmp_path, "a.jsonl", record(entities=[["Town", "حلب"]]))
    assert entities(path) == [("Town", "حلب")]
    path = save(tmp_path, "a.jsonl", record(places=["حلب"]))
    assert entities(path, fields={"places": "spans"}) == [("places", "حلب")]


@pytest.mark.parametrize("outside", ["0", "-", "_"])
def test_a_column_of_classes_with_another_sign_for_o_is_not_plain_text(tmp_path, outside):
    content = rows("", "{word}\t{tag}", [outside, "علم", outside, "بلد", outside]) * 2
    assert "is not a tag" in str(refusal(save(tmp_path, "a.txt", content)))


def test_gliners_spans_count_tokens_even_where_they_fit_the_text(tmp_path):
    line = {
        "text": "أم درمان مدينة",
        "tokenized_text": ["أم", "درمان", "مدينة"],
        "ner": [[0, 2, "A"]],
    }
    assert entities(save(tmp_path, "a.jsonl", json_lines(line))) == [("A", line["text"])]


def test_ordinary_metadata_and_abbreviations_stop_nothing(tmp_path):
    about = {"title": "منظمة في حلب", "location": "حلب", "url": "http://a.org/12/34", "of": "MISC"}
    path = save(tmp_path, "a.jsonl", record(spans=[], **about))

    assert load(path)[0][0].meta.items() >= about.items()
    assert entities(save(tmp_path, "a.txt", "مضاعف الربحية (PER) مرتفع")) == []


def test_a_chosen_field_that_cannot_have_its_role_is_not_dropped(tmp_path):
    path = save(tmp_path, "a.jsonl", record(y="yes"))

    assert "cannot be read as tags" in str(refusal(path, fields={"y": "tags"}))


def test_a_quote_under_any_key_shows_offsets_that_are_off_by_one(tmp_path):
    span = {"start": 5, "end": 14, "label": "PER", "as_seen": "مازن حداد"}

    assert refusal(save(tmp_path, "a.jsonl", record(entities=[span]))).code == "span-text"


def test_ends_that_all_fall_a_letter_short_are_read_only_on_request(tmp_path):
    path = save(tmp_path, "a.jsonl", 2 * record(spans=[[a, b - 1, c] for a, b, c in PLACES]))

    assert "--offsets code-points" in str(refusal(path))
    assert entities(path, offsets="code-points")[1] == ("LOC", "حل")


def test_a_rejected_record_is_not_annotated_even_without_its_hashes(tmp_path):
    assert entities(save(tmp_path, "a.jsonl", record(spans=PLACES, answer="reject"))) == []


def test_the_label_is_not_guessed_among_a_layers_features(tmp_path):
    path = save(tmp_path, "a.xmi", xmi('own:Entity begin="4" end="8" remark="sure" naw="PER"'))

    assert '"Entity.naw" (PER)' in str(refusal(path))
    assert entities(path, fields={"Entity.naw": "label"}) == [("PER", "سالم")]


def test_a_parquet_file_is_refused_as_one(tmp_path):
    assert "Parquet" in str(refusal(save(tmp_path, "a.parquet", b"PAR1\x15\x04\x15\0")))


def test_unscored_spans_with_tags_for_labels_are_joined(tmp_path):
    pieces = [(4, 8, "B-PER"), (9, 13, "I-PER"), (14, 17, "B-LOC")]
    (document,), _report = load(save(tmp_path, "a.jsonl", record(spans=pieces)))
    assert named(document) == TWO


@pytest.mark.parametrize(
    ("name", "content", "option", "settled"),
    [
        ("a.jsonl", record(meta={"ents": PLACES}), "meta=ignore", {"fields": {"meta": "ignore"}}),
        (
            "a.jsonl",
            record(spans=[(1, 2, "PER"), (4, 5, "DAT")]),
            "--offsets code-points",
            {"offsets": "code-points"},
        ),
        ("a.txt", "زار [حلب](old_city)", "mark-up=spans", {"fields": {"mark-up": "spans"}}),
    ],
    ids=["spans in the metadata", "offsets that count words", "a label of the team's own"],
)
def test_hidden_annotation_names_an_option_that_settles_it(
    tmp_path, name, content, option, settled
):
    path = save(tmp_path, name, content)
    assert option in str(refusal(path))
    assert len(load(path, **settled)[0]) == 1


def test_numbers_beside_words_are_tags_that_need_names(tmp_path):
    path = save(tmp_path, "a.txt", rows("", "{word} {tag}", "01250"))
    assert '"0" is not a tag' in refusal(path).cause
    assert entities(path, label_map=dict(zip("01250", TAGS, strict=True))) == TWO


def test_names_with_no_column_of_labels_are_refused_with_the_column_that_may_be_one(tmp_path):
    path = save(tmp_path, "a.csv", f"text,found,kind\n{TEXT},حلب,بلد\n")
    assert "--field kind=label" in refusal(path, fields={"found": "entity"}).cause
    [document], _ = load(path, fields={"found": "metadata"})
    assert (document.labelled, document.meta["found"]) == (False, "حلب")


@pytest.mark.parametrize(
    "fields",
    [
        [{"entities": {"hashtags": [], "urls": []}}],
        [{"entities": {"hashtags": [{"start": 14, "end": 17, "tag": "حلب"}]}}],
        [{"quoted": {"entities": {"user_mentions": [{"name": "مازن", "indices": [4, 8]}]}}}],
        [{"tags": [], "mentions": []}],
        [{"labels": []}, {"labels": ["سياسة"]}],
        [{"summary": "زار مازن حداد حلب", "city": "حلب", "category": "سياسة"}],
    ],
)
def test_what_posts_and_articles_carry_is_no_annotation(tmp_path, fields):
    documents, _ = load(save(tmp_path, "a.jsonl", "".join(record(**each) for each in fields)))
    assert [one.labelled for one in documents] == [False] * len(fields)


def test_only_a_tweets_own_entities_are_passed_over(tmp_path):
    about = {"media": "radio", "urls": []}
    tweet = record(entities={"mentions": [{"start": 4, "end": 8, "username": "m"}]}, meta=about)
    path = save(tmp_path, "a.jsonl", tweet + record(entities={"mentions": LENGTHS}, meta=about))
    documents, _ = load(path)

    assert list(map(named, documents)) == [[], TWO]
    assert documents[0].meta.items() >= about.items()


def test_nan_inside_a_text_stays(tmp_path):
    [document], _ = load(save(tmp_path, "a.jsonl", json_lines({"text": ': NaN, "NaN"'})))
    assert document.text == ': NaN, "NaN"'
