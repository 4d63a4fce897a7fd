# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../assistant.yaml
date: 2030-01-07 09:00
tool_settings: {}
expect:
  status: done
  result: "Noted: Biscuit."
  tools: [memory_save]
calls:
  - at: assistant/context/memories
    given: 8
    value: ''

  - at: assistant/leg/1
    sent:
      system: |-
        Answer briefly. When the user tells you a fact about themselves, save it with memory_save. Answer questions about the user from what you remember.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: Remember that my cat is called Biscuit.
      tools: [memory_save, memory_recall, memory_forget]
      temperature: 0.1
    tool_calls:
      - tool: memory_save
        arguments:
          text: Their cat is called Biscuit.
    answered_by: scripted
    tokens: [10, 5]

  - at: assistant/tool/1/1
    tool: memory_save
    arguments:
      text: Their cat is called Biscuit.
    result: Saved as mafd49d.

  - at: assistant/leg/2
    sent:
      messages:
        - result_of: memory_save
    reply: 'Noted: Biscuit.'
    answered_by: scripted
    tokens: [10, 5]
