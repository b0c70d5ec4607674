# Run with: weir test config/jobs/red-green.test.yaml
config: red-green.yaml

defaults:
  green: {session: s1}

cases:
  the closest pair leaves a minute after both sides have an event, across a crash:
    steps:
      - send:
          red: ["1,1000,s1", "2,5000,s1"]
      - advance: 30s
      - send:
          green: [{id: 7, timestamp: 4000}]
      - crash
      - advance: 59s999ms
      - expect: nothing
      - advance: 1ms
      - expect:
          result:
            - {greenId: 7, redId: 2, session: s1, timestamp: 4000, kafka: {key: s1}}
          not-matched-events:
            - left: {id: 1, timestamp: 1000, session: s1}
              right: {id: 7, timestamp: 4000, session: s1}
              diff: 3000

  a tie goes to the earlier red event:
    rows:
      - {red: ["1,1000,s1", "2,3000,s1"]}
      - {red: ["2,3000,s1", "1,1000,s1"]}
    steps:
      - send:
          red: $red
          green: [{id: 7, timestamp: 2000}]
      - end
      - expect:
          result: [{redId: 1}]
          not-matched-events: [{left: {id: 2}}]
        partial: true

  identical events count once:
    steps:
      - send:
          red: ["1,1000,s1", "1,1000,s1"]
          green: [{id: 7, timestamp: 2000}, {id: 7, timestamp: 2000}]
      - advance: 1m
      - expect:
          result: [{greenId: 7, redId: 1, session: s1, timestamp: 1000}]

  an event with no partner leaves after three minutes:
    steps:
      - send:
          red: ["1,1000,s2"]
          green: [{id: 7, timestamp: 1000}]
      - advance: 2m59s999ms
      - expect: nothing
      - advance: 1ms
      - expect:
          unpaired-events: ["1,1000,s2", {id: 7, timestamp: 1000, session: s1}]

  a bad row is a dead letter:
    rows:
      - {row: "1,noon,s1", reason: invalid-field}
      - {row: ",1000,s1", reason: missing-field}
    steps:
      - send:
          red: [$row]
      - dead-letters: [$reason]
