# An agent that does its arithmetic with a tool.
plait: 1
name: Calculator
nodes:
  ask: {type: input, message: What is 1234 times 5678?}
  solver:
    type: agent
    prompt: Answer briefly. Use the calculator for all arithmetic.
    tools: [calculator]
    temperature: 0
  answer: {type: text_output}
wires:
  - ask -> solver -> answer
