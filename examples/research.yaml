plait: 1
name: Parallel research
description: Two agents study a question side by side, and a third merges their notes.
nodes:
  ask: {type: input, message: Should a small bakery start taking orders online?}
  # These two start together, as neither is wired to the other.
  benefits: {type: agent, prompt: Give the two strongest reasons in favour. One sentence each.}
  risks: {type: agent, prompt: Give the two strongest reasons against. One sentence each.}
  notes:
    type: template
    text: |
      Question: {{ask}}

      In favour:
      {{benefits}}

      Against:
      {{risks}}
  editor: {type: agent, prompt: Weigh the notes and give a recommendation in three sentences.}
  answer: {type: text_output}
wires:
  - ask -> benefits -> notes
  - ask -> risks -> notes
  - ask -> notes -> editor -> answer
