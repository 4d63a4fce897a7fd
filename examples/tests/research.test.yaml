# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../research.yaml
date: 2030-01-07 09:00
tool_settings: {}
expect:
  status: done
  result: Yes, but start small. Offer collection only. Review the fees in three months.
  tools: []
calls:
  - at: benefits/leg/1
    sent:
      system: |-
        Give the two strongest reasons in favour. One sentence each.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: Should a small bakery start taking orders online?
    reply: Orders arrive after closing time. Knowing them early cuts waste.
    answered_by: scripted
    tokens: [10, 5]

  - at: risks/leg/1
    sent:
      system: |-
        Give the two strongest reasons against. One sentence each.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: Should a small bakery start taking orders online?
    reply: Fees eat into thin margins. Someone must watch a second queue.
    answered_by: scripted
    tokens: [10, 5]

  - at: editor/leg/1
    sent:
      system: |-
        Weigh the notes and give a recommendation in three sentences.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: |
            Question: Should a small bakery start taking orders online?

            In favour:
            Orders arrive after closing time. Knowing them early cuts waste.

            Against:
            Fees eat into thin margins. Someone must watch a second queue.
    reply: Yes, but start small. Offer collection only. Review the fees in three months.
    answered_by: scripted
    tokens: [10, 5]
