"""Write the two arithmetic models that the examples' tests use.

Usage: python tools/example_models.py
"""

from pathlib import Path

import onnx

OUT = Path(__file__).parent.parent / "examples/src/test/resources"
HEADER = '<ir_version: 8, opset_import: ["": 17]>'

# Each class's logit is ten times the mean of its colour channel.
COLOURS = """
colours (float[1, 3, 32, 32] picture) => (float[1, 3] logits) <float ten = {10}> {
    means = ReduceMean <axes = [2, 3], keepdims = 0> (picture)
    logits = Mul (means, ten)
}"""

# FSA-Net's input and output. The yaw runs from -90 degrees for a black picture to 90 for a white one.
BRIGHTNESS_AS_YAW = """
pose (float[1, 3, 64, 64] input) => (float[1, 3] output) <float[1, 3] yaw = {90, 0, 0}> {
    mean = ReduceMean <keepdims = 0> (input)
    output = Mul (mean, yaw)
}"""


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    colours = onnx.parser.parse_model(HEADER + COLOURS)
    onnx.helper.set_model_props(colours, {"names": "['red', 'green', 'blue']"})
    onnx.save(colours, OUT / "colours.onnx")
    onnx.helper.set_model_props(colours, {"names": "['scarlet', 'emerald', 'azure']"})
    onnx.save(colours, OUT / "shades.onnx")
    onnx.save(onnx.parser.parse_model(HEADER + BRIGHTNESS_AS_YAW), OUT / "brightness-as-yaw.onnx")


if __name__ == "__main__":
    main()
