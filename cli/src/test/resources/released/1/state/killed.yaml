task: detect
model: builtin:shapes
kafka: {bootstrap-servers: "localhost:9092", input: stills, output: seen}
flink: {parallelism.default: 2}
