# yaml-language-server: $schema=job.schema.json
# Video clips in; tracked objects and their events out. docs/cameras.md explains it.
task: detect
model: builtin:shapes # The demo's detector, which knows only drawn shapes. Put your own here, such as yolov8n.onnx.
# detect: {classes: [person], fit: rectangle}
video:
  fps: 5
  skip-unchanged: true # Runs the model only where the picture has changed.
lines: # For every camera. Downward across this one is "in".
  middle: [[0, 240], [640, 240]]
cameras: # By record key, as in `millrace feed config/cameras.yaml door=rtsp://…`.
  door:
    lines:
      entrance: [[100, 400], [540, 400]]
    zones:
      till: [[380, 280], [560, 280], [560, 410], [380, 410]]
kafka:
  bootstrap-servers: localhost:9092
  format: video
  input: cameras
  output: detections
  events: shop-events
flink:
  parallelism.default: 2
