# Run it with --project set to the folder that holds this file.
plait: 1
name: Repair a project
description: An agent finds out why a project's tests fail, and fixes it.
nodes:
  ask: {type: input, message: The tests in the folder repair fail. Find out why and fix the code.}
  engineer:
    type: agent
    prompt: |
      You repair small Python projects.

      1. Run the tests with `cd FOLDER && python -m unittest`.
      2. Read the code that fails.
      3. Make the smallest edit that fixes the cause. Never change a test.
      4. Run the tests again, and go on until they pass.

      Then say in two sentences what was wrong.
    tools: [files, terminal] # Each edit and command is asked for, unless run with --allow.
    max_steps: 20
  answer: {type: text_output}
wires:
  - ask -> engineer -> answer
