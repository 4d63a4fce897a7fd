plait: 1
name: Two characters
description: An innkeeper asks a sea captain, who lives in another flow, and passes on the reply.
nodes:
  ask: {type: input, message: When does the next ship sail for Lisbon?}
  innkeeper:
    type: agent
    character:
      identity: Marta, who keeps the inn at the harbour.
      personality: Chatty and kind.
    prompt: You know nothing of ships. Ask the captain about them, and pass on what he says.
    tools: [captain, memory]
    max_steps: 3
  # He has a history and memories of his own, whoever talks to him.
  captain: {type: m2m, to: two-characters/captain.yaml}
  answer: {type: text_output}
wires:
  - ask -> innkeeper -> answer
