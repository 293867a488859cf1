# yaml-language-server: $schema=job.schema.json
# Pictures in; objects in rotated boxes out as JSON. See docs/segment-pose-obb.md.
task: obb
model: yolo11n-obb.onnx # Your Ultralytics export.
kafka:
  bootstrap-servers: localhost:9092
  input: frames
  output: oriented-boxes
flink:
  parallelism.default: 2
