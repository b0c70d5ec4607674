# Each row comes twice, and every other one has changed by then.
jobs:
  compare:
    steps:
      changes: {type: source, topic: changes}
      step: {type: dedup, input: changes, key: id, compare: after, ttl: 7d}
      write: {type: sink, input: step, topic: result}
