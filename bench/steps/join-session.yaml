# Each key has one event a side. The right ones come scattered.
jobs:
  join-session:
    steps:
      left: {type: source, topic: left, out-of-order: 1h}
      right: {type: source, topic: right, out-of-order: 1h}
      step:
        type: join
        left: left
        right: right
        key: session
        kind: session
        time: timestamp
        gap: 1m
      write: {type: sink, input: step, topic: result}
