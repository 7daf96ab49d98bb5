"""The tagger that a user would write without Wifaq, timed as the baseline to beat.

It feeds the CiceroArabic features, as Python dicts, to sklearn-crfsuite or to scikit-learn's
logistic regression. It imports nothing of Wifaq.

    baseline.py train TRAIN MODEL [--algorithm lbfgs|ap|maxent]
    baseline.py score TEST MODEL     prints F1 by seqeval (conlleval rules)
    baseline.py tag TEXT MODEL       prints the spans of each line of raw text
"""

import argparse
import json
import pickle
import re
from collections.abc import Iterator
from pathlib import Path

Sentence = list[tuple[str, str]]

MARKS = re.compile("[\u064b-\u0652\u0670\u0640\u200e\u200f\ufeff]")
FOLD = str.maketrans("أإآىة", "ااايه")
ARTICLES = ("وال", "بال", "كال", "فال", "ال")
SUFFIXES = ("ها", "ان", "ات", "ون", "ين", "يه", "ه", "ي")
HISTORY = 6
TOKEN = re.compile(r"[\w\u064b-\u0652\u0670]+|\S")
STOPS = frozenset(".!?؟")


def read(path: Path) -> list[Sentence]:
    blocks = re.split(r"\n\s*\n", path.read_text(encoding="utf-8-sig"))
    rows = ([line.split() for line in block.split("\n")] for block in blocks)
    sentences = ([(r[0], r[-1]) for r in block if len(r) > 1] for block in rows)
    return [s for s in sentences if s]


def light8(word: str) -> str:
    word = word.translate(FOLD)
    if word.startswith("و") and len(word) > 3:
        word = word[1:]
    for article in ARTICLES:
        if word.startswith(article) and len(word) - len(article) >= 2:
            word = word[len(article) :]
            break
    for suffix in SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= 2:
            word = word[: -len(suffix)]
    return word


def features(sentence: Sentence) -> list[dict[str, str]]:
    pad = ["<>"] * 3
    words = pad + [MARKS.sub("", word) for word, _ in sentence] + pad
    stems = [light8(word) for word in words]
    rows = []
    for i in range(3, len(words) - 3):
        word = words[i]
        row = {f"w{d}": words[i + d] for d in range(-2, 3)}
        row |= {f"s{d}": stems[i + d] for d in range(-2, 3)}
        row |= {f"b{d}": f"{stems[i + d]} {stems[i + d + 1]}" for d in range(-3, 3)}
        for n in range(1, min(len(word), 6) + 1):
            head, tail = word[:n], word[-n:]
            row[f"p{n}"], row[f"x{n}"] = head, tail
            for m in range(n - 1):
                row[f"p{n}-{m}"] = head[:m] + head[m + 1 :]
                row[f"x{n}-{m}"] = tail[: n - m - 1] + tail[n - m :]
        row["clitic"] = str(len(stems[i]) < len(word))
        row["definite"] = str(word.startswith(ARTICLES))
        row["numeral"] = str(word[:1].isdigit())
        rows.append(row)
    return rows


def history(tags: list[str]) -> dict[str, str]:
    recent = list(enumerate(reversed(tags[-HISTORY:]), 1))
    return {f"t{d}": t for d, t in recent} | {f"c{d}": t[2:] for d, t in recent}


class Crf:
    def __init__(self, algorithm: str) -> None:
        from sklearn_crfsuite import CRF

        lbfgs = {"c1": 0.1, "c2": 0.1, "max_iterations": 100}
        options = lbfgs if algorithm == "lbfgs" else {"max_iterations": 10}
        self.model = CRF(algorithm=algorithm, all_possible_transitions=True, **options)

    def fit(self, sentences: list[Sentence]) -> None:
        tags = [[tag for _, tag in s] for s in sentences]
        self.model.fit((features(s) for s in sentences), tags)

    def tag(self, sentence: Sentence) -> list[str]:
        return list(self.model.predict_single(features(sentence)))


class MaxEnt:
    def __init__(self) -> None:
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression

        self.vectorizer = DictVectorizer()
        self.model = LogisticRegression(C=10, max_iter=100)

    def fit(self, sentences: list[Sentence]) -> None:
        rows = (
            row | history([tag for _, tag in s[:i]])
            for s in sentences
            for i, row in enumerate(features(s))
        )
        tags = [tag for s in sentences for _, tag in s]
        self.model.fit(self.vectorizer.fit_transform(rows), tags)
        self.weights = self.model.coef_.T.copy()

    def tag(self, sentence: Sentence) -> list[str]:
        known, tags = self.vectorizer.vocabulary_, []
        for row in features(sentence):
            names = (f"{k}={v}" for k, v in (row | history(tags)).items())
            scores = self.weights[[known[n] for n in names if n in known]].sum(axis=0)
            tags.append(str(self.model.classes_[(scores + self.model.intercept_).argmax()]))
        return tags


def split_sentences(line: str) -> Iterator[list[re.Match[str]]]:
    sentence = []
    for token in TOKEN.finditer(line):
        sentence.append(token)
        if token[0] in STOPS:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def find_spans(tagger: Crf | MaxEnt, line: str) -> list[tuple[int, int, str]]:
    spans: list[tuple[int, int, str]] = []
    for tokens in split_sentences(line):
        previous = "O"
        for token, tag in zip(tokens, tagger.tag([(t[0], "") for t in tokens]), strict=True):
            if tag[0] == "I" and tag[2:] == previous[2:]:
                spans[-1] = (spans[-1][0], token.end(), tag[2:])
            elif tag != "O":
                spans.append((token.start(), token.end(), tag[2:]))
            previous = tag
    return spans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["train", "score", "tag"])
    parser.add_argument("input", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--algorithm", choices=["lbfgs", "ap", "maxent"], default="lbfgs")
    args = parser.parse_args()

    if args.action == "train":
        tagger = MaxEnt() if args.algorithm == "maxent" else Crf(args.algorithm)
        tagger.fit(read(args.input))
        args.model.write_bytes(pickle.dumps(tagger))
        return
    tagger = pickle.loads(args.model.read_bytes())
    if args.action == "score":
        from seqeval.metrics import f1_score

        test = read(args.input)
        print(f1_score([[tag for _, tag in s] for s in test], [tagger.tag(s) for s in test]))
    else:
        for line in args.input.read_text(encoding="utf-8").split("\n"):
            print(json.dumps({"text": line, "spans": find_spans(tagger, line)}, ensure_ascii=False))


if __name__ == "__main__":
    main()
