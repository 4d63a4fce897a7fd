# The model's replies here are scripted, by tests/testing/examples.py. The tools really ran.
plait_test: 2
flow: ../repair.yaml
date: 2030-01-07 09:00
tool_settings: {}
expect:
  status: done
  result: An order of exactly ten missed the bulk discount. The comparison now includes ten.
  tools: [terminal, files_read, files_edit]
calls:
  - at: engineer/leg/1
    sent:
      system: |-
        You repair small Python projects.

        1. Run the tests with `cd FOLDER && python -m unittest`.
        2. Read the code that fails.
        3. Make the smallest edit that fixes the cause. Never change a test.
        4. Run the tests again, and go on until they pass.

        Then say in two sentences what was wrong.


        Current date and time: Monday 2030-01-07 09:00 (UTC).
      messages:
        - user: The tests in the folder repair fail. Find out why and fix the code.
      tools:
        - files_read
        - files_list
        - files_search
        - files_write
        - files_edit
        - terminal
    tool_calls:
      - tool: terminal
        arguments:
          command: cd repair && python -m unittest
    answered_by: scripted
    tokens: [10, 5]

  - at: engineer/tool/1/1
    tool: terminal
    arguments:
      command: cd repair && python -m unittest
    error: |-
      ..F
      ======================================================================
      FAIL: test_ten_get_the_discount (test_invoice.InvoiceTest.test_ten_get_the_discount)
      ----------------------------------------------------------------------
      Traceback (most recent call last):
        File "./repair/test_invoice.py", line 11, in test_ten_get_the_discount
          self.assertEqual(line_total(200, 10), 1900)
      AssertionError: 2000 != 1900

      ----------------------------------------------------------------------
      Ran 3 tests in 0.001s

      FAILED (failures=1)
      [Exit code 1.]

  - at: engineer/leg/2
    sent:
      messages:
        - result_of: terminal
    tool_calls:
      - tool: files_read
        arguments:
          path: repair/invoice.py
    answered_by: scripted
    tokens: [10, 5]

  - at: engineer/tool/2/1
    tool: files_read
    arguments:
      path: repair/invoice.py
    result: |
      """Totals for an order. Prices are in cents."""

      BULK_QUANTITY = 10
      BULK_PERCENT_OFF = 5


      def line_total(price: int, quantity: int) -> int:
          """Ten or more of one item get the bulk discount."""
          total = price * quantity
          if quantity > BULK_QUANTITY:
              total -= total * BULK_PERCENT_OFF // 100
          return total


      def order_total(lines: list[tuple[int, int]]) -> int:
          return sum(line_total(price, quantity) for price, quantity in lines)

  - at: engineer/leg/3
    sent:
      messages:
        - result_of: files_read
    tool_calls:
      - tool: files_edit
        arguments:
          path: repair/invoice.py
          old: quantity > BULK
          new: quantity >= BULK
    answered_by: scripted
    tokens: [10, 5]

  - at: engineer/tool/3/1
    tool: files_edit
    arguments:
      path: repair/invoice.py
      old: quantity > BULK
      new: quantity >= BULK
    result: Changed repair/invoice.py.

  - at: engineer/leg/4
    sent:
      messages:
        - result_of: files_edit
    tool_calls:
      - tool: terminal
        arguments:
          command: cd repair && python -m unittest
    answered_by: scripted
    tokens: [10, 5]

  - at: engineer/tool/4/1
    tool: terminal
    arguments:
      command: cd repair && python -m unittest
    result: |-
      ...
      ----------------------------------------------------------------------
      Ran 3 tests in 0.000s

      OK

  - at: engineer/leg/5
    sent:
      messages:
        - result_of: terminal
    reply: An order of exactly ten missed the bulk discount. The comparison now includes ten.
    answered_by: scripted
    tokens: [10, 5]
