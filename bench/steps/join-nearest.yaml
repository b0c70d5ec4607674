# Each key has one event a side. The right ones come scattered.
jobs:
  join-nearest:
    steps:
      left: {type: source, topic: left}
      right: {type: source, topic: right}
      step:
        type: join
        left: left
        right: right
        key: session
        kind: nearest
        time: timestamp
        wait: 60s
        ttl: 3m
      write: {type: sink, input: step, topic: result}
