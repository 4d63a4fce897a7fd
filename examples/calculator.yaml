plait: 1
name: Calculator
description: One agent that does its arithmetic with a tool.
nodes:
  ask: {type: input, message: What is 1234 times 5678?}
  solver:
    type: agent
    prompt: >-
      Never do arithmetic yourself, however easy.
      Always use the calculator first, then answer briefly.
    tools: [calculator]
    temperature: 0
    max_steps: 4      # Ceilings, in case a small model goes round in circles.
    max_tokens: 300
  answer: {type: text_output}
wires:
  - ask -> solver -> answer
