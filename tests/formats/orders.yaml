# Nothing listens at this URL, since job tests never ask the registry.
kafka:
  schema-registry: {url: "http://127.0.0.1:1"}

jobs:
  orders:
    steps:
      orders: {type: source, topic: orders, format: protobuf, schema: schemas/order.proto, message: Order, key-format: long}
      refunds: {type: source, topic: refunds, format: avro, key-format: avro}
      priced: {type: map, input: [orders, refunds], keep: true, fields: {id: kafka.key + 1}}
      write: {type: sink, input: priced, topic: out, format: avro, schema: schemas/order.avsc, key-format: long}
