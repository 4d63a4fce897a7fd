# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../documents.yaml
date: 2030-01-07 09:00
tool_settings:
  library:
    type: knowledge
    folder: documents
    results: 2
expect:
  status: done
  result: "You may keep a power tool for 5 days. Source: borrowing.md"
  tools: [library]
calls:
  - at: library/call
    tool: library
    arguments:
      query: How long may I keep a power tool?
    result: |-
      Source: documents/borrowing.md, lines 3-6, under "Borrowing from the tool library > Loan periods"
      ## Loan periods

      Hand tools go out for 14 days. Power tools go out for 5 days. Either can be renewed once, unless
      another member has reserved it.

      Source: documents/borrowing.md, lines 12-14, under "Borrowing from the tool library > Damage"
      ## Damage

      Ordinary wear is free. If something breaks, bring back all the pieces and do not repair it yourself.

  - at: librarian/leg/1
    sent:
      system: |-
        Answer only from the passages that you are given. If they do not say, say so.

        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: |-
            Source: documents/borrowing.md, lines 3-6, under "Borrowing from the tool library > Loan periods"
            ## Loan periods

            Hand tools go out for 14 days. Power tools go out for 5 days. Either can be renewed once, unless
            another member has reserved it.

            Source: documents/borrowing.md, lines 12-14, under "Borrowing from the tool library > Damage"
            ## Damage

            Ordinary wear is free. If something breaks, bring back all the pieces and do not repair it yourself.

            Question: How long may I keep a power tool?
            Answer in one sentence from the passages above. Then write "Source:" and the file's name.
      temperature: 0
      max_tokens: 120
    reply: 'You may keep a power tool for 5 days. Source: borrowing.md'
    answered_by: scripted
    tokens: [10, 5]
