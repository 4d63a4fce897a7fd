# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../sparks.yaml
date: 2030-01-07 09:00
session: kitchen
tool_settings:
  background:
    type: spark
    expires_after: 900
    max_concurrent: 2
expect:
  status: done
  result: I am working it out in the background, and will tell you next time.
  tools: [background]
calls:
  - at: juniper/context/sparks
    value: []

  - at: juniper/context/memories
    given: 8
    value: ''

  - at: juniper/context/history
    history: []

  - at: juniper/leg/1
    sent:
      system: |-
        Your identity: Juniper, the household's planner.
        Your personality: Cheerful, practical and brief.

        Answer small questions yourself. If you have the background tool, hand it any long task and say that you have. Use the calculator for all arithmetic.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: Work out a week's meals for four on 90 euros while we talk.
      tools: [background, memory_save, memory_recall, memory_forget, calculator]
    tool_calls:
      - tool: background
        arguments:
          task: Plan a week's meals for four on 90 euros.
    answered_by: scripted
    tokens: [10, 5]

  - at: juniper/tool/1/1
    tool: background
    arguments:
      task: Plan a week's meals for four on 90 euros.
    result: 'The spark has started. Its result will come with a later message: do not wait for it.'

  - at: juniper/leg/2
    sent:
      messages:
        - result_of: background
    reply: I am working it out in the background, and will tell you next time.
    answered_by: scripted
    tokens: [10, 5]
