# Run with: weir test config/jobs/click-to-product.test.yaml
config: [click-to-product.yaml, click-to-product.ini]

topics:
  click-topic: {partitions: 2}
  product-gone: {missing: true}

defaults:
  clicks:
    userId: 3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b
    timestamp: 1000
    platform: APP
    object: banner
    productName: shoes
    productTopic: product-shoes

cases:
  a click becomes a product event, on the topic that it names:
    steps:
      - send:
          clicks: [{referrer: mail}]
      - expect:
          product-shoes:
            - &product
              userId: 3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b
              productName: shoes
              object: banner
              platform: APP
              timestamp: 1000

  equal APP clicks give one event, whatever their partition:
    steps:
      - send:
          clicks: [{}, {}, {kafka: {partition: 1}}]
      - expect:
          product-shoes: [*product]
        ledger:
          first-seen: {in: 3, out: 1, duplicates: 2}

  equal WEB clicks all pass:
    steps:
      - send:
          clicks: [{platform: WEB}, {platform: WEB}, {platform: web}]
      - expect:
          product-shoes: [{platform: WEB}, {platform: WEB}, {platform: WEB}]
        partial: true

  a click is remembered for seven days, across a crash:
    steps:
      - send: {clicks: [{}]}
      - expect: {product-shoes: [*product]}
      - crash
      - advance: 6d23h59m59s999ms
      - send: {clicks: [{}]}
      - expect: nothing
      - advance: 1ms
      - send: {clicks: [{}]}
      - expect: {product-shoes: [*product]}

  other platforms are set aside:
    rows:
      - {platform: SMART_TV}
      - {platform: unknown}
      - {platform: ""}
      - {platform: null}
    steps:
      - send:
          clicks: [{platform: $platform}]
      - expect:
          unknown-platform: [{platform: $platform}]
        partial: true

  a bad click is a dead letter:
    rows:
      - {click: '{"userId": ', reason: invalid-json}
      - {click: {userId: nobody}, reason: invalid-field}
      - {click: {timestamp: null}, reason: missing-field}
      - {click: {productTopic: payroll}, reason: topic-not-allowed}
    steps:
      - send:
          clicks: [$click]
      - dead-letters: [$reason]

  a click that could not be delivered can be sent again:
    steps:
      - send:
          clicks: [{productTopic: product-gone}]
      - dead-letters: [{reason: topic-missing, step: products}]
      - send: {clicks: [{}]}
      - expect: {product-shoes: [*product]}
