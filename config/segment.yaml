# yaml-language-server: $schema=job.schema.json
# Pictures in; objects with their outlines out as JSON. See docs/segment-pose-obb.md.
task: segment
model: yolo11n-seg.onnx # Your Ultralytics export.
kafka:
  bootstrap-servers: localhost:9092
  input: frames
  output: segments
flink:
  parallelism.default: 2
