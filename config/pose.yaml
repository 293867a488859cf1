# yaml-language-server: $schema=job.schema.json
# Pictures in; objects with their keypoints out as JSON. See docs/segment-pose-obb.md.
task: pose
model: yolo11n-pose.onnx # Your Ultralytics export.
kafka:
  bootstrap-servers: localhost:9092
  input: frames
  output: keypoints
flink:
  parallelism.default: 2
