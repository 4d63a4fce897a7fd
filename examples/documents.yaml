# Run it with --project set to the folder that holds this file. It needs the `knowledge` extra.
plait: 1
name: Questions over documents
description: Answers a question from a folder of documents, and names the source.
nodes:
  ask: {type: input, message: How long may I keep a power tool?}
  library: {type: knowledge, folder: documents, results: 2}
  brief:
    type: template
    text: |-
      {{library}}

      Question: {{ask}}
      Answer in one sentence from the passages above. Then write "Source:" and the file's name.
  librarian:
    type: agent
    prompt: Answer only from the passages that you are given. If they do not say, say so.
    temperature: 0
    max_tokens: 120
  answer: {type: text_output}
wires:
  - ask -> library -> brief -> librarian -> answer
  - ask -> brief
