# yaml-language-server: $schema=job.schema.json
# Pictures in; the most likely classes out as JSON. See docs/classify.md.
task: classify
model: model.onnx # Your classifier, with its configuration files beside it.
kafka:
  bootstrap-servers: localhost:9092
  input: frames
  output: classes
flink:
  parallelism.default: 2
