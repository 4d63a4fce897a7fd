# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../calculator.yaml
date: 2030-01-07 09:00
tool_settings: {}
expect:
  status: done
  result: 1234 times 5678 is 7,006,652.
  tools: [calculator]
calls:
  - at: solver/leg/1
    sent:
      system: |-
        Never do arithmetic yourself, however easy. Always use the calculator first, then answer briefly.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: What is 1234 times 5678?
      tools: [calculator]
      temperature: 0
      max_tokens: 300
    tool_calls:
      - tool: calculator
        arguments:
          expression: 1234 * 5678
    answered_by: scripted
    tokens: [10, 5]

  - at: solver/tool/1/1
    tool: calculator
    arguments:
      expression: 1234 * 5678
    result: '7006652'

  - at: solver/leg/2
    sent:
      messages:
        - result_of: calculator
    reply: 1234 times 5678 is 7,006,652.
    answered_by: scripted
    tokens: [10, 5]
