task: audio
model: vocoder.onnx
audio: {encoding: f32le, idle-timeout: 10min}
kafka: {bootstrap-servers: "localhost:9092", input: latents, output: sound}
flink: {parallelism.default: 2}
