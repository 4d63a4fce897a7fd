# A sample of format 1, with scripted replies. Never record it again: every release must play it.
plait_test: 1
flow: flow.yaml
message: What is 6 times 7?
session: s
date: 2027-01-02 11:25
timezone: Etc/UTC
expect:
  status: limit
  reason: max_tokens
  result: |-
    42

    No second opinion.
  tools: [helper, calculator]
calls:
  - at: lead/context/history
    history:
      - - user: Hello.
        - assistant: Hi.

  - at: lead/window
    turns_that_fit: 1

  - at: lead/leg/1
    sent:
      system: Delegate.
      messages:
        - user: Hello.
        - assistant: Hi.
        - user: What is 6 times 7?
      tools:
        - name: helper
          description: Helps.
        - calculator
    tool_calls:
      - tool: helper
        arguments:
          message: Explain.
      - tool: calculator
        arguments:
          expression: 6*7
      - tool: calculator
        arguments:
          expression: 1/0
    answered_by: scripted
    tokens: [10, 5]
    cost_usd: 2.0e-05

  - at: lead/tool/1/1/helper/context/history
    history: []

  - at: lead/tool/1/1/helper/leg/1
    sent:
      messages:
        - user: Explain.
      max_tokens: 5
    reply: It is
    cut_off: max_tokens
    answered_by: scripted
    tokens: [10, 5]
    cost_usd: 2.0e-05

  - at: lead/tool/1/2
    tool: calculator
    arguments:
      expression: 6*7
    result: '42'

  - at: lead/tool/1/3
    tool: calculator
    arguments:
      expression: 1/0
    error: That divides by zero.

  - at: lead/leg/2
    sent:
      messages:
        - result_of: helper
          text: |-
            It is

            [Unfinished: it hit its max_tokens limit.]
        - result_of: calculator
        - result_of: calculator
    reply: It is 42.
    answered_by: scripted
    tokens: [10, 5]
    cost_usd: 2.0e-05

  - at: broken/context/history
    history:
      - - user: Hello.
        - assistant: Hi.

  - at: broken/window
    turns_that_fit: 1

  - at: broken/leg/1
    sent:
      messages:
        - user: Hello.
        - assistant: Hi.
        - user: What is 6 times 7?
    fails: 'The model ''scripted'' failed: No such luck. (HTTP 400).'

  - at: review/review
    asked:
      text: It is 42.
    approved: true
    text: '42'
