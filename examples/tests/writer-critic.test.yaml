# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../writer-critic.yaml
date: 2030-01-07 09:00
tool_settings: {}
expect:
  status: done
  result: The library closes at 6 pm on Friday. Please return your books before then.
  tools: [stop_feedback]
calls:
  - at: refine/1/writer/leg/1
    sent:
      system: |-
        Write what the task asks for. If there is feedback, revise your draft. Give only the text.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: Write a two-sentence notice that the library closes at 6 pm on Friday.
    reply: The library closes at 6 pm on Friday.
    answered_by: scripted
    tokens: [10, 5]

  - at: refine/1/critic/leg/1
    sent:
      system: |-
        Compare the draft with the task. If it does the job, call stop_feedback. Otherwise say in one sentence what to change.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: |-
            ## Task

            Write a two-sentence notice that the library closes at 6 pm on Friday.

            ## writer

            The library closes at 6 pm on Friday.
      tools: [stop_feedback]
    reply: Add a second sentence.
    answered_by: scripted
    tokens: [10, 5]

  - at: refine/2/writer/leg/1
    sent:
      system: |-
        Write what the task asks for. If there is feedback, revise your draft. Give only the text.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: |-
            ## Task

            Write a two-sentence notice that the library closes at 6 pm on Friday.

            ## Your last draft

            The library closes at 6 pm on Friday.

            ## Feedback from critic

            Add a second sentence.
    reply: The library closes at 6 pm on Friday. Please return your books before then.
    answered_by: scripted
    tokens: [10, 5]

  - at: refine/2/critic/leg/1
    sent:
      system: |-
        Compare the draft with the task. If it does the job, call stop_feedback. Otherwise say in one sentence what to change.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: |-
            ## Task

            Write a two-sentence notice that the library closes at 6 pm on Friday.

            ## writer

            The library closes at 6 pm on Friday. Please return your books before then.
      tools: [stop_feedback]
    tool_calls:
      - tool: stop_feedback
        arguments:
          reason: It does the job.
    answered_by: scripted
    tokens: [10, 5]

  - at: refine/2/critic/tool/1/1
    tool: stop_feedback
    arguments:
      reason: It does the job.
    result: Stopped.
