# The job that events and slices are fuzzed with. Its sources are named after their topics.
jobs:
  fuzz:
    shards: 1
    steps:
      json:
        type: source
        topic: json
        fields: &types {id: int, name: string, price: float, paid: bool, uuid: uuid, at: time, state: {type: enum, values: [NEW, PAID]}}
      csv:
        type: source
        topic: csv
        format: csv
        columns: [id, name, price, paid, uuid, at, state]
        fields: {<<: *types, at: {type: time, unit: s}}
      avro: {type: source, topic: avro, format: avro, schema: event.avsc, fields: {price: string}}
      protobuf: {type: source, topic: protobuf, format: protobuf, schema: event.proto, fields: {at: time}}
      noted:
        type: map
        input: [json, csv, avro, protobuf]
        meta: {tag: "tags[1]", next: next.next.id, count: counts.a, inner: next, total: total}
      whole: {type: map, input: json, keep: true, fields: {twice: id * 2}}
      once: {type: dedup, input: [noted, whole], key: [id, name], ttl: 1d, clock: event, time: at}
      write: {type: sink, input: once, topic: out, headers: {tag: meta.tag}}
