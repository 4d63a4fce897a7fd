# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../batch.yaml
date: 2030-01-07 09:00
tool_settings: {}
expect:
  status: done
  result: |-
    Cold water, all the way to the summit.

    Bright ideas, even after midnight.

    Warm feet for the long way round.
  tools: []
calls:
  - at: each/1/copywriter/leg/1
    sent:
      system: |-
        Reply with one slogan of at most ten words and nothing else.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: Write a slogan for steel water bottle, aimed at hikers.
    reply: Cold water, all the way to the summit.
    answered_by: scripted
    tokens: [10, 5]

  - at: each/2/copywriter/leg/1
    sent:
      system: |-
        Reply with one slogan of at most ten words and nothing else.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: Write a slogan for desk lamp, aimed at students.
    reply: Bright ideas, even after midnight.
    answered_by: scripted
    tokens: [10, 5]

  - at: each/3/copywriter/leg/1
    sent:
      system: |-
        Reply with one slogan of at most ten words and nothing else.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: Write a slogan for wool socks, aimed at cyclists.
    reply: Warm feet for the long way round.
    answered_by: scripted
    tokens: [10, 5]
