# Copies JSON clicks into the topic that the click job reads, as Avro or Protobuf.
kafka:
  bootstrap-servers: ${KAFKA_BOOTSTRAP_SERVERS:-localhost:9092}

jobs:
  convert:
    group-id: ${GROUP:-convert}
    steps:
      read: {type: source, topic: "${FROM:-json-clicks}"}
      write:
        type: sink
        input: read
        topic: ${TO:-click-topic}
        format: ${FORMAT}
        schema: ${SCHEMA}
