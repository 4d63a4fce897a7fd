# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../triage.yaml
date: 2030-01-07 09:00
tool_settings: {}
expect:
  status: done
  result: |-
    We are sorry about the double charge. We will refund one today.

    Customer care
  tools: []
calls:
  - at: classify/leg/1
    sent:
      system: |-
        Classify the customer's request, and restate it in one sentence.

        Give your final answer as JSON alone, fitting this schema:
        {"type": "object", "properties": {"topic": {"type": "string", "enum": ["billing", "technical", "other"]}, "request": {"type": "string"}}, "required": ["topic", "request"], "additionalProperties": false}

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: I was charged twice for my subscription this month.
      output_schema:
        type: object
        properties:
          topic:
            type: string
            enum: [billing, technical, other]
          request:
            type: string
        required: [topic, request]
        additionalProperties: false
    reply: '{"topic": "billing", "request": "They were charged twice."}'
    answered_by: scripted
    tokens: [10, 5]

  - at: billing/leg/1
    sent:
      system: |-
        You are the billing desk. Reply to the request in two sentences.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: '{"topic": "billing", "request": "They were charged twice."}'
    reply: We are sorry about the double charge. We will refund one today.
    answered_by: scripted
    tokens: [10, 5]
