plait: 1
nodes:
  ask: {type: input}
  lead: {type: agent, prompt: Delegate., tools: [helper, calculator], current_date: false}
  helper: {type: agent, description: Helps., max_tokens: 5, current_date: false}
  broken: {type: agent, current_date: false}
  review: {type: approval}
  excuse: {type: template, text: No second opinion.}
wires:
  - ask -> lead -> review
  - ask -> broken
  - broken.error -> excuse
