# Each branch gives the clerk something that a later edition works out otherwise, or refuses.
plait: 1
name: Order
nodes:
  ask: {type: input, message: '6" nails'}
  quoted: {type: template, text: '{"item": "{{input}}"}'}
  file_name: {type: template, text: stock.csv}
  no_text: {type: template, text: ""}
  under_words: {type: template, text: "Items:\n[\"a\", \"b\"]"}
  accented: {type: template, text: "cafe\u0301"}
  rows: {type: map, split: csv, nodes: [row]}
  files: {type: map, nodes: [file]}
  lines: {type: map, nodes: [line]}
  row: {type: template}
  file: {type: template}
  line: {type: template, text: '{"line": "{{input}}"}'}
  route: {type: router, routes: {drink: {contains: café}}}
  clerk: {type: agent, tools: [http], output_schema: {count: number}}
  lookup: {type: http, url: "https://example.com/{{input}}"}
  gate: {type: approval}
  send: {type: template, text: "Sent {{input}}"}
wires:
  - ask -> quoted -> clerk
  - ask -> file_name -> rows -> clerk
  - ask -> no_text -> files -> clerk
  - ask -> under_words -> lines.items -> clerk
  - ask -> accented -> route.otherwise -> clerk
  - route.drink -> lookup -> clerk
  - clerk -> gate -> send
