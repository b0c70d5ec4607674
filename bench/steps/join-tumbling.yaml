# Each key has one event a side. The right ones come scattered.
jobs:
  join-tumbling:
    steps:
      left: {type: source, topic: left, out-of-order: 1h}
      right: {type: source, topic: right, out-of-order: 1h}
      step:
        type: join
        left: left
        right: right
        key: session
        kind: tumbling
        time: timestamp
        size: 1h
      write: {type: sink, input: step, topic: result}
