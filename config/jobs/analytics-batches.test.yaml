# Run with: weir test config/jobs/analytics-batches.test.yaml
config: analytics-batches.yaml

cases:
  a batch that comes again adds only its new messages, across a crash:
    steps:
      - send:
          batches: [{tenant: acme, batch: [{messageId: a, userId: ann}, {messageId: b}]}]
      - crash
      - send:
          batches: [{tenant: acme, batch: [{messageId: b}, {messageId: c}, {messageId: c}]}]
      - expect:
          events-acme: [{messageId: a, kafka: {key: ann}}, {messageId: b}, {messageId: c}]
        partial: true
        ledger: {messages: {in: 2, out: 5}, once: {duplicates: 2}}

  tenants may use the same id:
    steps:
      - send:
          batches:
            - {tenant: acme, batch: [{messageId: a}]}
            - {tenant: globex, batch: [{messageId: a}]}
      - expect:
          events-acme: [{messageId: a, emailHash: null}]
          events-globex: [{messageId: a, emailHash: null}]

  addresses do not leave:
    steps:
      - send:
          batches:
            - tenant: acme
              batch: [{messageId: a, email: " Ann@Example.com", context: {ip: 192.0.2.1, os: iOS}}]
      - expect:
          events-acme:
            - messageId: a
              context: {os: iOS}
              emailHash: 71d4f55f72fa128dfb468a1a3901507c804b74316488744d769d7f4b16696476

  a bad message does not hold up the rest of its batch:
    steps:
      - send:
          batches: [{tenant: acme, batch: [{messageId: a}, {userId: ann}, 7]}]
      - expect: {events-acme: [{messageId: a}]}
        partial: true
        dead-letters:
          - {reason: missing-key, value: '{"tenant":"acme","batch":[{"userId":"ann"}]}'}
          - not-an-object

  an empty batch is only counted:
    steps:
      - send: {batches: [{tenant: acme, batch: []}]}
      - expect: nothing
        ledger: {messages: {empty: 1}}
