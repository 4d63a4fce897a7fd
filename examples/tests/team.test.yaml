# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../team.yaml
date: 2030-01-07 09:00
tool_settings: {}
expect:
  status: done
  result: It is 550.80.
  tools: [calculator, accountant]
calls:
  - at: lead/leg/1
    sent:
      system: |-
        Pass the whole request to the specialist who fits it, then report the answer.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: What is 408 times 1.35?
      tools:
        - name: accountant
          description: Answers questions about costs and quantities.
        - name: translator
          description: Translates a text into another language.
    tool_calls:
      - tool: accountant
        arguments:
          message: What is 408 times 1.35?
    answered_by: scripted
    tokens: [10, 5]

  - at: lead/tool/1/1/accountant/leg/1
    sent:
      system: |-
        Answer briefly. Use the calculator for all arithmetic.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: What is 408 times 1.35?
      tools: [calculator]
    tool_calls:
      - tool: calculator
        arguments:
          expression: 408 * 1.35
    answered_by: scripted
    tokens: [10, 5]

  - at: lead/tool/1/1/accountant/tool/1/1
    tool: calculator
    arguments:
      expression: 408 * 1.35
    result: '550.8'

  - at: lead/tool/1/1/accountant/leg/2
    sent:
      messages:
        - result_of: calculator
    reply: 550.80.
    answered_by: scripted
    tokens: [10, 5]

  - at: lead/leg/2
    sent:
      messages:
        - result_of: accountant
          text: 550.80.
    reply: It is 550.80.
    answered_by: scripted
    tokens: [10, 5]
