# Run with: weir test config/jobs/change-feed.test.yaml
config: change-feed.yaml

defaults:
  changes: {op: u, after: {id: 1, name: Ann}, kafka: {key: '{"id":1}'}}

cases:
  only changes leave, in order, and a row may return after its tombstone:
    steps:
      - send:
          changes:
            - {op: c, after: {plan: free}}
            - {after: {plan: free}}
            - {after: {plan: pro}}
            - {after: {plan: free}}
            - {op: d, after: null}
            - {kafka: {key: '{"id":1}', value: null}}
            - {op: c, after: {plan: free}}
      - expect:
          customers:
            - {id: 1, name: Ann, plan: free}
            - {id: 1, name: Ann, plan: pro}
            - {id: 1, name: Ann, plan: free}
            - null
            - {id: 1, name: Ann, plan: free}
        in-order: true

  another column or a new snapshot changes nothing, across a crash:
    steps:
      - send: {changes: [{after: {plan: pro, last_login: 1}}]}
      - expect: {customers: [{id: 1, name: Ann, plan: pro, kafka: {key: '{"id":1}'}}]}
      - crash
      - send:
          changes:
            - {after: {plan: pro, last_login: 2}}
            - {op: r, after: {plan: pro, last_login: 2}}
      - expect: nothing
        ledger: {changed: {duplicates: 2}}
