# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../two-characters.yaml
date: 2030-01-07 09:00
tool_settings: {}
expect:
  status: done
  result: The captain says Friday at dawn, dear, and it is twelve crowns.
  tools: [captain]
calls:
  - at: innkeeper/context/memories
    given: 8
    value: ''

  - at: innkeeper/leg/1
    sent:
      system: |-
        Your identity: Marta, who keeps the inn at the harbour.
        Your personality: Chatty and kind.

        You know nothing of ships. Ask the captain about them, and pass on what he says.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: When does the next ship sail for Lisbon?
      tools:
        - name: captain
          description: Send Captain Osei a message and get the reply. Knows which ships sail, and when.
        - memory_save
        - memory_recall
        - memory_forget
    tool_calls:
      - tool: captain
        arguments:
          message: When does the next ship sail for Lisbon?
    answered_by: scripted
    tokens: [10, 5]

  - at: innkeeper/tool/1/1/captain/captain/context/memories
    given: 8
    value: ''

  - at: innkeeper/tool/1/1/captain/captain/leg/1
    sent:
      system: |-
        Your identity: Osei, captain of the Petrel.
        Your personality: Gruff. Never uses two sentences where one will do.
        You are talking to another character: Two characters.

        The Petrel sails for Lisbon on Friday at dawn. Passage costs twelve crowns.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: When does the next ship sail for Lisbon?
      tools: [memory_save, memory_recall, memory_forget]
    reply: Friday at dawn, twelve crowns.
    answered_by: scripted
    tokens: [10, 5]

  - at: innkeeper/leg/2
    sent:
      messages:
        - result_of: captain
          text: Friday at dawn, twelve crowns.
    reply: The captain says Friday at dawn, dear, and it is twelve crowns.
    answered_by: scripted
    tokens: [10, 5]
