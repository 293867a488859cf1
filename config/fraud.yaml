# yaml-language-server: $schema=job.schema.json
# Scores payments: JSON in, JSON out. docs/fields.md walks through it.
task: tensor
model: fraud/model.onnx
kafka:
  bootstrap-servers: localhost:9092
  format: json
  input: payments
  output: payments.scored
