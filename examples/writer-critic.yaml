plait: 1
name: Writer and critic
description: A writer drafts, a critic sends it back, and the approved draft comes out.
nodes:
  ask: {type: input, message: Write a two-sentence notice that the library closes at 6 pm on Friday.}
  # If the critic never approves, the last draft comes out and the run ends `limit`.
  refine: {type: loop, nodes: [writer, critic], max_passes: 3}
  writer:
    type: agent
    prompt: Write what the task asks for. If there is feedback, revise your draft. Give only the text.
  critic:
    type: agent
    prompt: >-
      Compare the draft with the task. If it does the job, call stop_feedback.
      Otherwise say in one sentence what to change.
    can_stop_feedback: true
  answer: {type: text_output}
wires:
  - ask -> refine -> answer
