# A kept run. `plait test` plays it offline, and `--update` records it again.
plait_test: 1
flow: order.yaml
message: 6" nails
attach: [denied.test.files/note.txt]
date: 2027-01-02 14:20
timezone: UTC
expect:
  status: done
  result: ''
  tools: [http]
calls:
  - at: clerk/leg/1
    sent:
      system: |-
        Give your final answer as JSON alone, fitting this schema:
        {"count": "number"}

        Current date and time: Saturday 2027-01-02 14:20 (UTC).
      messages:
        - attachment: note.txt
        - user: |-
            ## quoted

            {"item": "6" nails"}

            ## rows



            ## files



            ## lines

            ["{\"line\": \"Items:\"}", "{\"line\": \"[\"a\", \"b\"]\"}"]

            ## route

            café
      tools: [http]
      output_schema:
        count: number
    tool_calls:
      - tool: http
        arguments:
          url: https://example.com
          body: [1]
    answered_by: scripted
    tokens: [10, 5]
    cost_usd: 2.0e-05

  - at: clerk/leg/2
    sent:
      messages:
        - result_of: http
          error: 'The arguments are wrong: Expected `str | object | null`, got `array` - at `$.body`. Correct the call and try again.'
    reply: |-
      ```js
      {"count": 1}
      ```
    answered_by: scripted
    tokens: [10, 5]
    cost_usd: 2.0e-05

  - at: clerk/leg/3
    sent:
      messages:
        - user: 'That answer does not fit the schema: it is not JSON (JSON is malformed: invalid character (byte 0)). Send the corrected JSON alone.'
    reply: '{"count": 2}'
    answered_by: scripted
    tokens: [10, 5]
    cost_usd: 2.0e-05

  - at: gate/review
    asked:
      text: '{"count": 2}'
    approved: false
