plait: 1
name: Inn
nodes:
  ask: {type: input}
  marta: {type: agent, prompt: Keep the inn., tools: [memory, self_prompt]}
wires:
  - ask -> marta
