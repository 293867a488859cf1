"""Writes the tests' classical models, each as its tool exports it, with records and the library's own answers.

pip install scikit-learn skl2onnx pandas xgboost lightgbm onnxmltools
python tools/classical_cases.py
"""

import json
from pathlib import Path
from typing import Any

import quiet  # noqa: F401

import numpy as np
import onnxmltools
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from onnxmltools.convert.common.data_types import FloatTensorType as BoosterInput
from skl2onnx import convert_sklearn, to_onnx
from skl2onnx.common.data_types import StringTensorType
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

FOLDER = Path(__file__).parent.parent / "engine/src/test/resources/classical"
ROWS = 12
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 4)).round(3).astype(np.float32)
CLASSES = (X[:, 0] + X[:, 1] > 0).astype(int) + (X[:, 2] > 0.5)
AMOUNTS = 3 * X[:, 0] - X[:, 3]
WITH_GAPS = np.where(RANDOM.random(X.shape) < 0.15, np.nan, X).astype(np.float32)


def write(name: str, model: Any, records: list[dict[str, Any]], **outputs: Any) -> None:
    model.graph.name = name
    (FOLDER / f"{name}.onnx").write_bytes(model.SerializeToString())
    lines = [
        {"record": records[i], "outputs": {output: values[i] for output, values in outputs.items()}}
        for i in range(ROWS)
    ]
    text = "".join(json.dumps(line, ensure_ascii=False, default=lambda array: array.tolist()) + "\n" for line in lines)
    (FOLDER / f"{name}.jsonl").write_text(text, encoding="utf-8")


def rows(table: np.ndarray) -> list[dict[str, Any]]:
    return [{"X": [None if np.isnan(value) else round(float(value), 3) for value in row]} for row in table]


def by_class(model: Any, inputs: Any) -> list[dict[str, float]]:
    return [dict(zip(map(str, model.classes_), row, strict=True)) for row in model.predict_proba(inputs)]


def write_classifier(name: str, model: Any, exported: Any, inputs: Any, records: list[dict[str, Any]]) -> None:
    write(name, exported, records, output_label=model.predict(inputs), output_probability=by_class(model, inputs))


def scikit_learn() -> None:
    cities = np.array(["Oslo", "Zürich", "東京", "🙂"])[RANDOM.integers(0, 4, len(X))]
    table = pd.DataFrame({"amount": X[:, 0], "floor": RANDOM.integers(1, 4, len(X)), "city": cities})
    labels = np.where(cities == "🙂", "süß 🍬", np.where(X[:, 0] > 0, "fraud", "fine"))
    columns = ColumnTransformer([("scale", StandardScaler(), ["amount"]), ("hot", OneHotEncoder(), ["floor", "city"])])
    forest = make_pipeline(columns, RandomForestClassifier(5, max_depth=3, random_state=0)).fit(table, labels)
    write_classifier("sklearn-forest", forest, to_onnx(forest, table[:1]), table, table.to_dict("records"))

    linear = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()).fit(WITH_GAPS, CLASSES)
    write_classifier("sklearn-linear", linear, to_onnx(linear, X[:1]), WITH_GAPS, rows(WITH_GAPS))

    words = np.array(["Free", "prize", "WIN", "meeting", "notes", "lunch", "🙂"])
    texts = [" ".join(words[RANDOM.integers(0, len(words), 4)]) for _ in X]
    spam = make_pipeline(TfidfVectorizer(), LogisticRegression())
    spam.fit(texts, ["spam" if "prize" in text else "ham" for text in texts])
    exported = convert_sklearn(spam, initial_types=[("text", StringTensorType([None]))])
    write_classifier("sklearn-text", spam, exported, texts, [{"text": text} for text in texts])

    words = np.array(["Größe", "ÜBER", "café", "a", "заказ", "order", "x1"])
    texts = [" ".join(words[RANDOM.integers(0, len(words), count)]) for count in RANDOM.integers(0, 6, len(X))]
    bayes = make_pipeline(CountVectorizer(ngram_range=(1, 2)), MultinomialNB())
    bayes.fit(texts, ["süß" if "café" in text else "other" for text in texts])
    exported = convert_sklearn(bayes, initial_types=[("text", StringTensorType([None, 1]))])
    write_classifier("sklearn-words", bayes, exported, texts, [{"text": text} for text in texts])

    network = MLPClassifier((4,), solver="lbfgs", alpha=1, max_iter=1000, random_state=0).fit(X, labels)
    write_classifier("sklearn-network", network, to_onnx(network, X[:1]), X, rows(X))

    both = MultiOutputClassifier(LogisticRegression()).fit(X, np.stack([CLASSES, X[:, 3] > 0], axis=1))
    chances = {f"probabilities.{i}": table for i, table in enumerate(both.predict_proba(X))}
    write(
        "sklearn-sequence", to_onnx(both, X[:1], options={"zipmap": False}), rows(X), label=both.predict(X), **chances
    )


def boosters() -> None:
    inputs = [("X", BoosterInput([None, 4]))]
    records = rows(WITH_GAPS)
    model = XGBClassifier(n_estimators=3, max_depth=3, n_jobs=1).fit(WITH_GAPS, CLASSES)
    exported = onnxmltools.convert_xgboost(model, initial_types=inputs)
    write(
        "xgboost-classes",
        exported,
        records,
        label=model.predict(WITH_GAPS),
        probabilities=model.predict_proba(WITH_GAPS),
    )
    model = XGBRegressor(n_estimators=4, max_depth=3, n_jobs=1).fit(WITH_GAPS, AMOUNTS)
    exported = onnxmltools.convert_xgboost(model, initial_types=inputs)
    write("xgboost-amounts", exported, records, variable=model.predict(WITH_GAPS)[:, None])

    model = LGBMClassifier(n_estimators=3, num_leaves=6, n_jobs=1, verbose=-1)
    model.fit(WITH_GAPS, np.array(["low", "middle", "high"])[CLASSES])
    exported = onnxmltools.convert_lightgbm(model, initial_types=inputs)
    write(
        "lightgbm-classes", exported, records, label=model.predict(WITH_GAPS), probabilities=by_class(model, WITH_GAPS)
    )
    model = LGBMRegressor(n_estimators=4, num_leaves=6, n_jobs=1, verbose=-1).fit(WITH_GAPS, AMOUNTS)
    exported = onnxmltools.convert_lightgbm(model, initial_types=inputs)
    write("lightgbm-amounts", exported, records, variable=model.predict(WITH_GAPS)[:, None])


def bigrams() -> None:
    """An ASCII vocabulary, and words of one letter between those of its bigrams."""
    words = np.array(["win", "a", "prize", "I", "sum", "lunch"])
    texts = [" ".join(words[RANDOM.integers(0, len(words), 5)]) for _ in X]
    spam = make_pipeline(CountVectorizer(ngram_range=(1, 2)), MultinomialNB())
    spam.fit(texts, ["spam" if "win prize" in text else "ham" for text in texts])
    exported = convert_sklearn(spam, initial_types=[("text", StringTensorType([None, 1]))])
    texts[:2] = ["win a prize", "résumé lunch"]
    write_classifier("sklearn-bigrams", spam, exported, texts, [{"text": text} for text in texts])


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    scikit_learn()
    boosters()
    bigrams()
