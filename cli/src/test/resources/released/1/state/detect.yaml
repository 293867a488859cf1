task: detect
model: builtin:shapes
kafka: {bootstrap-servers: "localhost:9092", input: frames, output: found}
flink: {parallelism.default: 2}
