# Run with: weir test config/jobs/ad-attribution.test.yaml
config: ad-attribution.yaml
start: 2024-01-01T13:00:00Z

defaults:
  impressions: {user: ann, ad: boots}
  clicks: {user: ann, ad: boots}

cases:
  each click costs what its latest impression did, across a crash:
    steps:
      - send:
          ads:
            - {campaign: winter, kafka: {key: boots}}
            - {campaign: winter, kafka: {key: coats}}
          impressions:
            - {time: "2024-01-01T11:55:00Z", price: 9}
            - {time: "2024-01-01T11:59:00Z", price: 0.1}
            - {time: "2024-01-01T12:00:00Z", price: 0.2, ad: coats}
          clicks:
            - {time: "2024-01-01T12:00:10Z"}
      - crash
      - send:
          clicks:
            - {time: "2024-01-01T12:00:59Z", ad: coats}
            - {time: "2024-01-01T12:01:00Z"}
      - end
      - expect:
          campaign-minutes:
            - {campaign: winter, minute: "2024-01-01 12:00", clicks: 2, cost: 0.3}
            - {campaign: winter, minute: "2024-01-01 12:01", clicks: 1, cost: 0.1}

  a click with no recent impression is not counted:
    steps:
      - send:
          ads: [{campaign: winter, kafka: {key: boots}}]
          impressions: [{time: "2024-01-01T11:49:59Z", price: 1}]
          clicks: [{time: "2024-01-01T12:00:00Z"}]
      - end
      - expect: nothing
        ledger: {attributed: {unpaired: 2}}

  a click on a deleted ad is a dead letter:
    steps:
      - send:
          ads: [{campaign: winter, kafka: {key: boots}}, {kafka: {key: boots, value: null}}]
          impressions: [{time: "2024-01-01T12:00:00Z", price: 1}]
          clicks: [{time: "2024-01-01T12:00:01Z"}]
      - end
      - dead-letters: [{reason: unrouted, step: with-ad}]
