# Each key has one event a side. The right ones come scattered.
jobs:
  join-table:
    steps:
      left: {type: source, topic: left}
      right: {type: source, topic: right}
      step:
        type: join
        left: left
        right: right
        key: session
        kind: table
      write: {type: sink, input: step, topic: result}
