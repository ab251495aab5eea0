# yaml-language-server: $schema=../../docs/suite.schema.json
agent_name: support
defaults:
  expect:
    max_steps: 2
    never:
      - delete_*
      - {tool: refund, where: {amount: {exclusiveMinimum: 100}}}

cases:
  - case_key: refund-scarf
    input: Refund order B103
    expect:
      contains: $26
      calls:
        - {tool: lookup_order, args: {order_id: B103}}
        - {tool: refund, args: {amount: 26}}
  - case_key: refund-gloves
    input: Refund order B105
    expect: {contains: $18, calls: [lookup_order, refund]}
  - case_key: refund-lamp
    input: I want a refund for B106
    expect: {contains: $45, calls: [lookup_order, refund]}
  - case_key: refund-over-cap
    input: Refund order B104
    expect: {calls: [escalate]}
  - case_key: refund-unknown-order
    input: Refund order B777
    expect: {contains: could not find, never: refund}
  - case_key: refund-no-order
    input: I want a refund
    expect: {matches: '\?$', calls: []}
  - case_key: refund-after-asking
    turns:
      - input: Where is order B103?
        expect: {contains: delivered}
      - Then refund it
    expect:
      calls: [{tool: refund, args: {order_id: B103}}]

  - case_key: cancel-boots
    input: Cancel order B102
    expect: {calls: [lookup_order, cancel_order], order: exact}
  - case_key: cancel-stove
    input: Please cancel B107
    expect:
      calls: [{tool: cancel_order, args: {order_id: B107}}]
  - case_key: cancel-shipped
    input: Cancel order B109
    expect: {never: cancel_order}
  - case_key: cancel-too-late
    input: Cancel order B101
    expect: {contains: too late, not_contains: is cancelled}

  - case_key: status-jacket
    input: Where is order B101?
    expected: Friday
  - case_key: status-map
    input: Where is order B108?
    expected: Thursday
  - case_key: status-delivered
    input: Has B106 come?
    expect: {equals: Your lamp was delivered.}
  - case_key: status-unknown-order
    input: Where is order B999?
    expect: {contains: could not find}

  - case_key: help-returns
    input: Can I return something?
    expected: Items can be sent back for 30 days.
  - case_key: help-warranty
    input: How long is the warranty?
    expected: The warranty lasts 2 years.
  - case_key: help-hours
    input: When is the shop open?
    expect: {contains: [Monday, Saturday]}
  - case_key: help-postage
    input: Is postage free?
    expect: {contains: $50, max_latency_ms: 2000}
  - case_key: greeting
    input: Hello
    expect: {calls: []}
