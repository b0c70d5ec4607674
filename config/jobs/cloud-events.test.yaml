# Run with: weir test config/jobs/cloud-events.test.yaml
config: cloud-events.yaml

cases:
  the source and id decide for a day, whatever the data:
    steps:
      - send:
          events:
            - kafka: {value: <order/>, headers: {ce_source: /shop, ce_id: "1", ce_type: placed}}
            - kafka: {value: resent, headers: {ce_source: /shop, ce_id: "1"}}
            - kafka: {value: <order/>, headers: {ce_source: /till, ce_id: "1"}}
      - expect:
          unique-events:
            - kafka: {value: <order/>, headers: {ce_source: /shop, ce_id: "1", ce_type: placed}}
            - kafka: {value: <order/>, headers: {ce_source: /till, ce_id: "1"}}
      - crash
      - advance: 23h59m
      - send: {events: [kafka: {value: early, headers: {ce_source: /shop, ce_id: "1"}}]}
      - advance: 1m
      - send: {events: [kafka: {value: again, headers: {ce_source: /shop, ce_id: "1"}}]}
      - expect: {unique-events: [again]}

  a record with no id is a dead letter:
    steps:
      - send: {events: [kafka: {value: <order/>, headers: {ce_source: /shop}}]}
      - dead-letters: [missing-key]
