plait: 1
name: Lead and specialists
description: A lead agent hands parts of a task to specialists, which are its tools.
nodes:
  ask: {type: input, message: What is 408 times 1.35?}
  lead:
    type: agent
    prompt: Pass the whole request to the specialist who fits it, then report the answer.
    tools: [accountant, translator]
    max_steps: 4
    token_budget: 20000 # The specialists' tokens count too.
  # The lead chooses between specialists by their descriptions.
  accountant:
    type: agent
    description: Answers questions about costs and quantities.
    prompt: Answer briefly. Use the calculator for all arithmetic.
    tools: [calculator]
    max_steps: 4
  translator:
    type: agent
    description: Translates a text into another language.
    prompt: Translate as asked. Give only the translation.
  answer: {type: text_output}
wires:
  - ask -> lead -> answer
