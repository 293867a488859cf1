package io.millrace.engine.internal.demo;

/** The permissively licensed models that the demo takes from the hub, for a user who has pictures but no model. */
public final class HubModels {
    /**
     * A model on the hub.
     *
     * @param location with the hash that its download is checked against
     * @param otherwise what to do if the hub does not serve it
     */
    public record HubModel(String title, String location, String licence, String otherwise) {}

    /** An {@code ssd} detector. It has no labels of its own, and its classes are COCO's. */
    public static final HubModel DETECTOR = new HubModel(
            "SSD MobileNet v1",
            "hf://onnxmodelzoo/ssd_mobilenet_v1_12/ssd_mobilenet_v1_12.onnx"
                    + "#sha256=b8fba5e404077d4048d27fcd1667e85e27e192eb9bf51e696c46a3acd7d21058",
            "Apache-2.0",
            "Give a detector with --model: a YOLO export, or ssd_mobilenet_v1_12.onnx from https://github.com/onnx/models");

    /** A {@code yunet} face detector. */
    public static final HubModel FACE_DETECTOR = new HubModel(
            "YuNet",
            "hf://opencv/face_detection_yunet/face_detection_yunet_2023mar.onnx"
                    + "#sha256=8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
            "MIT",
            "Give one with --detector, such as face_detection_yunet_2023mar.onnx from https://github.com/opencv/opencv_zoo");

    public static final String NO_POSE_MODEL =
            "the hub has no head-pose model with a known hash and a permissive licence\n"
                    + "Give one with --model, such as fsanet-1x1-iter-688590.onnx (MIT) from "
                    + "https://github.com/omasaht/headpose-fsanet-pytorch";

    private HubModels() {}
}
