"""Trains the fraud example's model on made-up payments, with scikit-learn, and writes some payments to try it on.

    pip install scikit-learn skl2onnx pandas
    python tools/train_fraud_model.py [FOLDER]      # default: config/fraud

The payments are random, and so is the rule that calls some of them fraud. The model knows nothing about real fraud.
"""

import argparse
from pathlib import Path

import quiet  # noqa: F401

import numpy as np
import pandas as pd
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder

NUMBERS = ["amount", "items", "account_days"]
CHANNELS = ["shop", "web", "phone"]


def payments(count: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Payments and their labels. Large amounts from new accounts on the web are the likeliest to be fraud."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "amount": random.lognormal(4.5, 1.2, count).round(2),
            "items": random.integers(1, 10, count),
            "account_days": random.exponential(300, count).astype(int),
            "channel": random.choice(CHANNELS, count),
        }
    )
    risk = 2.5 * np.log(table["amount"] / 400) - table["account_days"] / 60 + 3 * (table["channel"] == "web")
    return table, np.where(risk + random.logistic(size=count) > 0, "fraud", "fine")


def train(trees: int, depth: int) -> Pipeline:
    columns = ColumnTransformer(
        [("numbers", "passthrough", NUMBERS), ("channel", OneHotEncoder(handle_unknown="ignore"), ["channel"])]
    )
    forest = RandomForestClassifier(trees, max_depth=depth, random_state=0)
    return Pipeline([("columns", columns), ("forest", forest)]).fit(*payments(20_000, seed=0))


def export(pipeline: Pipeline) -> bytes:
    """skl2onnx's default export, with one input for each column."""
    inputs = [(name, FloatTensorType([None, 1])) for name in NUMBERS] + [("channel", StringTensorType([None, 1]))]
    return convert_sklearn(pipeline, "fraud", inputs).SerializeToString()


def json_lines(count: int) -> str:
    table, _ = payments(count, seed=1)
    return table.reset_index(names="id").to_json(orient="records", lines=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent.parent / "config/fraud")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(export(train(trees=20, depth=6)))
    (folder / "payments.jsonl").write_text(json_lines(20))


if __name__ == "__main__":
    main()
