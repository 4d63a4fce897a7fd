plait: 1
name: Batch
description: One agent call for each row of a CSV table, several at a time.
nodes:
  # For a file of your own: plait run batch.yaml - < products.csv
  table:
    type: input
    message: |
      product,audience
      steel water bottle,hikers
      desk lamp,students
      wool socks,cyclists
  each: {type: map, split: csv, nodes: [brief, copywriter], concurrency: 4}
  brief: {type: template, text: "Write a slogan for {{input.product}}, aimed at {{input.audience}}."}
  copywriter: {type: agent, prompt: Reply with one slogan of at most ten words and nothing else.}
  answer: {type: text_output}
wires:
  - table -> each -> answer
