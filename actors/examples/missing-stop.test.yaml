# Run with: weir-missing-stop test actors/examples/missing-stop.test.yaml
config: missing-stop.yaml

defaults:
  triggers: {userId: 1, triggerName: door}

cases:
  a START with no STOP raises an alert after ten minutes, across a crash:
    steps:
      - send: {triggers: [{action: START}]}
      - advance: 9m59s999ms
      - crash
      - expect: nothing
      - advance: 1ms
      - expect:
          alerts:
            - alert: no STOP
              start: {userId: 1, triggerName: door, action: START}

  a STOP in time prevents it:
    steps:
      - send: {triggers: [{action: START}]}
      - advance: 9m
      - send: {triggers: [{action: STOP}]}
      - advance: 1h
      - expect: nothing

  no other event does, or delays it:
    rows:
      - {event: {action: STOP, userId: 2}}
      - {event: {action: STOP, triggerName: window}}
      - {event: {action: START}}
    steps:
      - send: {triggers: [{action: START}]}
      - advance: 5m
      - send: {triggers: [$event]}
      - advance: 5m
      - expect: {alerts: [{alert: no STOP}]}
        partial: true
        ledger: {watch: {ignored: 1}}
