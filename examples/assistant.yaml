plait: 1
name: Chat assistant
description: Follows a conversation, and remembers what you tell it from one conversation to the next.
# Talk to it with `plait chat assistant.yaml`. `plait memories assistant.yaml` shows what it keeps.
nodes:
  ask: {type: input, message: Remember that my cat is called Biscuit.}
  assistant:
    type: agent
    prompt: >-
      Answer briefly. When the user tells you a fact about themselves, save it with memory_save.
      Answer questions about the user from what you remember.
    tools: [memory]
    max_steps: 5
    temperature: 0.1
  answer: {type: text_output}
wires:
  - ask -> assistant -> answer
