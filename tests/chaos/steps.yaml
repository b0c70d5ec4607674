# The job of steps_workload.cpp.
kafka:
  bootstrap-servers: ${KAFKA_BOOTSTRAP_SERVERS:-localhost:9092}

jobs:
  steps:
    steps:
      envelopes: {type: source, topic: envelopes, idle-after: 1h}
      rows: {type: source, topic: rows}
      changes: {type: source, topic: changes, tombstones: forward}

      sales: {type: explode, input: envelopes, each: sales}
      join: {type: join, kind: table, left: sales, right: rows, key: item}
      totals:
        type: aggregate
        input: sales
        key: till
        time: time
        size: 500ms
        fields: {till: till, from: window.start, count: count(), ids: sum(id)}
      changed: {type: dedup, input: changes, key: kafka.key, compare: value, ttl: 7d}

      to-joined: {type: sink, input: [join, join.unpaired], topic: joined}
      to-totals: {type: sink, input: totals, topic: totals}
      to-late: {type: sink, input: totals.late, topic: late}
      to-changed: {type: sink, input: changed, topic: changed}
      to-unchanged: {type: sink, input: changed.duplicates, topic: unchanged}
