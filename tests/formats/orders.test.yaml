config: orders.yaml

cases:
  a schema file gives an event its defaults:
    steps:
      - send: {orders: [{total: 2.5, kafka: {key: 6}}]}
      - expect:
          out:
            - {id: 7, state: NEW, note: null, at: 1.5, total: 2.5, tags: [], buyer: null, kafka: {key: 6}}

  an event from the registry is taken as it is written:
    steps:
      - send: {refunds: [{state: PAID, kafka: {key: 1}}]}
      - expect: {out: [{id: 2, state: PAID, total: -0.01}]}
        partial: true

  what fits no schema is a dead letter:
    steps:
      - send: {orders: [{state: LOST, kafka: {key: 1}}, {total: 0.001, kafka: {key: 1}}]}
      - dead-letters: [{reason: schema-mismatch, step: orders}, {reason: schema-mismatch, step: write}]
